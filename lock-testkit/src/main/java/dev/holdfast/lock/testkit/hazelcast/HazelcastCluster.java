package dev.holdfast.lock.testkit.hazelcast;

import static dev.holdfast.lock.testkit.FreePorts.HOST;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.NetworkConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.impl.HazelcastInstanceProxy;
import com.hazelcast.internal.cluster.impl.ClusterServiceImpl;
import dev.holdfast.lock.testkit.FreePorts;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Hazelcast members in this JVM. They and their clients know only loopback addresses, with
 * auto-detection, multicast and phone-home off. Thread-safe.
 */
public final class HazelcastCluster implements AutoCloseable {
  private final List<Integer> ports;
  private final Consumer<Config> adjust;
  private final List<HazelcastInstance> members = new CopyOnWriteArrayList<>();
  private final List<HazelcastInstance> clients = new CopyOnWriteArrayList<>();

  private HazelcastCluster(int size, Consumer<Config> adjust) {
    this.ports = IntStream.range(0, size).mapToObj(index -> FreePorts.reserve()).toList();
    this.adjust = adjust;
  }

  /** Starts members with Hazelcast's default map settings, and returns once all have joined. */
  public static HazelcastCluster start(int size) {
    return start(size, config -> {});
  }

  /** As {@link #start(int)}, with a change to each member's configuration. */
  public static HazelcastCluster start(int size, Consumer<Config> adjust) {
    HazelcastCluster cluster = new HazelcastCluster(size, adjust);
    try {
      for (int index = 0; index < size; index++) {
        cluster.members.add(cluster.newMember(index));
      }
      return cluster;
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  /**
   * Starts one member that clients reach only at the address that they were given. Other members
   * tell a client their real address, which it would use to go round a fault proxy.
   */
  public static HazelcastCluster startForProxy() {
    String unused = HOST + ":" + FreePorts.reserve();
    return start(1, config -> config.getNetworkConfig().setPublicAddress(unused));
  }

  private HazelcastInstance newMember(int index) {
    Config config =
        new Config()
            .setProperty("hazelcast.phone.home.enabled", "false")
            .setProperty("hazelcast.socket.bind.any", "false")
            .setProperty("hazelcast.local.localAddress", HOST)
            .setProperty("hazelcast.logging.type", "slf4j")
            .setProperty("hazelcast.wait.seconds.before.join", "0");
    config.getMetricsConfig().setEnabled(false);
    NetworkConfig network =
        config.getNetworkConfig().setPort(port(index)).setPortAutoIncrement(false);
    JoinConfig join = network.getJoin();
    join.getAutoDetectionConfig().setEnabled(false);
    join.getMulticastConfig().setEnabled(false);
    // A member pauses for each listed address that is silent, so it lists only those before it.
    join.getTcpIpConfig().setEnabled(ports.size() > 1).setMembers(addresses().subList(0, index));
    adjust.accept(config);
    return Hazelcast.newHazelcastInstance(config);
  }

  /** Returns a member's port. */
  public int port(int index) {
    return ports.get(index);
  }

  /** Returns each member's {@code host:port}. */
  public List<String> addresses() {
    return ports.stream().map(port -> HOST + ":" + port).toList();
  }

  /** Returns the lock URL of the whole cluster, with no options. */
  public String url() {
    return "hazelcast://" + String.join(",", addresses());
  }

  /** Returns a member. */
  public HazelcastInstance member(int index) {
    return members.get(index);
  }

  /** Connects a client with Hazelcast's default tuning. It is shut down with the cluster. */
  public HazelcastInstance newClient() {
    return newClient(config -> {});
  }

  /** As {@link #newClient()}, with a change to its configuration. */
  public HazelcastInstance newClient(Consumer<ClientConfig> adjust) {
    ClientConfig config = clientConfig(addresses());
    adjust.accept(config);
    HazelcastInstance client = HazelcastClient.newHazelcastClient(config);
    clients.add(client);
    return client;
  }

  /** Returns the configuration of a client that looks for members only at these addresses. */
  public static ClientConfig clientConfig(List<String> addresses) {
    ClientConfig config = new ClientConfig().setProperty("hazelcast.logging.type", "slf4j");
    config.getNetworkConfig().setAddresses(addresses).getAutoDetectionConfig().setEnabled(false);
    return config;
  }

  /** Ends a member as a crash would, with no hand-over of its data. */
  public void kill(int index) {
    member(index).getLifecycleService().terminate();
  }

  /** Kills a member if it is running, and starts an empty one at the same address. */
  public void restart(int index) {
    kill(index);
    members.set(index, newMember(index));
  }

  /**
   * Splits a member from the rest, as if each side had just timed out on the other. Both sides keep
   * running, and Hazelcast leaves them apart for five minutes.
   */
  public void isolate(int index) {
    HazelcastInstance alone = member(index);
    List<HazelcastInstance> rest = members.stream().filter(other -> other != alone).toList();
    // The rest go first: while they still heed a master, it would remove them from each other.
    rest.forEach(other -> suspect(other, alone));
    rest.forEach(other -> suspect(alone, other));
  }

  private static void suspect(HazelcastInstance observer, HazelcastInstance suspect) {
    ClusterServiceImpl view =
        ((HazelcastInstanceProxy) observer).getOriginal().node.getClusterService();
    Member seen = view.getMember(suspect.getLocalEndpoint().getUuid());
    if (seen != null) {
      view.suspectMember(seen, "Split by a test", true);
    }
  }

  /** Shuts down the clients that {@link #newClient} made, and kills every member. */
  @Override
  public void close() {
    clients.forEach(HazelcastInstance::shutdown);
    members.forEach(member -> member.getLifecycleService().terminate());
  }
}
