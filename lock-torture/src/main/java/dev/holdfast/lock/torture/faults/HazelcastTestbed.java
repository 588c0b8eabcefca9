package dev.holdfast.lock.torture.faults;

import static dev.holdfast.lock.testkit.Polling.awaitServers;
import static java.util.stream.Collectors.joining;

import com.hazelcast.config.Config;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.NetworkConfig;
import com.hazelcast.config.SplitBrainProtectionConfig;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.hazelcast.HazelcastCluster;
import dev.holdfast.lock.torture.client.Terms;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Three members in this JVM, which clients and other members reach through a proxy each. */
final class HazelcastTestbed implements Testbed {
  private static final List<Integer> MEMBERS = IntStream.range(0, 3).boxed().toList();

  private final Map<Integer, FaultProxy> proxies = new LinkedHashMap<>();
  private final List<Integer> running = new ArrayList<>();
  private final boolean isProtected;
  private final Forgetting forgetting;
  private final HazelcastCluster cluster;

  HazelcastTestbed(boolean isProtected, Forgetting forgetting) {
    this.isProtected = isProtected;
    this.forgetting = forgetting;
    cluster = HazelcastCluster.start(MEMBERS.size(), this::configure);
    awaitHealthy();
  }

  private void configure(Config config) {
    config.setProperty("hazelcast.partition.count", "11");
    NetworkConfig network = config.getNetworkConfig();
    Integer port = network.getPort();
    running.remove(port);
    network.getJoin().getTcpIpConfig().setMembers(running.stream().map(this::addressFor).toList());
    network.setPublicAddress(addressFor(port));
    running.add(port);
    if (isProtected) {
      config
          .addSplitBrainProtectionConfig(new SplitBrainProtectionConfig("majority", true, 2))
          .addMapConfig(new MapConfig("holdfast").setSplitBrainProtectionName("majority"));
    }
  }

  private String addressFor(int port) {
    return proxies.computeIfAbsent(port, FaultProxy::to).address();
  }

  @Override
  public String description() {
    return "hazelcast: 3 members " + (isProtected ? "with" : "without") + " split-brain protection";
  }

  @Override
  public String url(int slot) {
    return proxies.values().stream()
        .map(FaultProxy::address)
        .collect(joining(",", "hazelcast://", "?" + Terms.OPTIONS));
  }

  @Override
  public List<Fault> faults() {
    List<Fault> faults =
        new ArrayList<>(
            Fault.ofNetwork("member", random -> Fault.pick(List.copyOf(proxies.values()), random)));
    faults.add(
        new Fault(
            "kill-member",
            random -> {
              int member = Fault.pick(MEMBERS, random);
              cluster.kill(member);
              return () -> cluster.restart(member);
            }));
    faults.add(new Fault("split", this::split));
    faults.add(
        new Fault(
            "restart-empty",
            random -> {
              long since = System.nanoTime();
              MEMBERS.forEach(cluster::kill);
              running.clear();
              MEMBERS.forEach(cluster::restart);
              forgetting.everything("restart-empty", since, Terms.NAMES);
              return () -> {};
            }));
    return faults;
  }

  private Fault.Cure split(Random random) {
    int member = Fault.pick(MEMBERS, random);
    long since = System.nanoTime();
    cluster.isolate(member);
    return () -> {
      cluster.kill(member);
      if (!isProtected) {
        forgetting.everything("split without protection", since, Terms.NAMES);
      }
      cluster.restart(member);
    };
  }

  @Override
  public void awaitHealthy() {
    awaitServers(
        "every member to join, and every backup to be made",
        () ->
            MEMBERS.stream()
                .map(cluster::member)
                .allMatch(
                    member ->
                        member.getCluster().getMembers().size() == MEMBERS.size()
                            && member.getPartitionService().isClusterSafe()));
  }

  @Override
  public void close() {
    cluster.close();
    proxies.values().forEach(FaultProxy::close);
  }
}
