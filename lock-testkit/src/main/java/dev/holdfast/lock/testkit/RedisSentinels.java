package dev.holdfast.lock.testkit;

import static dev.holdfast.lock.testkit.FreePorts.HOST;
import static dev.holdfast.lock.testkit.Polling.awaitServers;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A master and its replicas, watched by three Sentinels. */
public final class RedisSentinels extends RedisDeployment {
  /** The name under which the Sentinels know the master. */
  public static final String MASTER_NAME = "locks";

  private static final int SENTINELS = 3;

  private final List<RedisNode> sentinels = new CopyOnWriteArrayList<>();

  private RedisSentinels(RedisSetup setup) {
    super(setup);
  }

  /**
   * Starts the servers, and waits until they could fail over. It takes two replicas for a grant to
   * be acknowledged while the old master stays dead.
   */
  public static RedisSentinels start(int replicas, RedisSetup setup) {
    RedisSentinels deployment = new RedisSentinels(setup);
    RedisNode master = deployment.addNode(proxyPort -> List.of());
    for (int i = 0; i < replicas; i++) {
      deployment.addNode(proxyPort -> List.of("replicaof " + HOST + " " + master.port()));
    }
    // A Sentinel that finds no replica at first looks again only ten seconds later.
    awaitServers("the replicas", () -> master.replicasOnline() == replicas);
    for (int i = 0; i < SENTINELS; i++) {
      deployment.sentinels.add(
          new RedisNode(setup, RedisServer::startSentinel, port -> watch(master, setup, port)));
    }
    deployment.awaitHealthy();
    return deployment;
  }

  private static List<String> watch(RedisNode master, RedisSetup setup, int proxyPort) {
    long timeout = setup.failureTimeout().toMillis();
    List<String> config = new ArrayList<>();
    config.add("sentinel monitor %s %s %d 2".formatted(MASTER_NAME, HOST, master.port()));
    config.add("sentinel down-after-milliseconds " + MASTER_NAME + " " + timeout);
    config.add("sentinel failover-timeout " + MASTER_NAME + " " + 3 * timeout);
    config.add("sentinel announce-port " + proxyPort);
    if (setup.password() != null) {
      config.add("sentinel auth-pass " + MASTER_NAME + " \"" + setup.password() + "\"");
    }
    return config;
  }

  /** Returns the Sentinels. */
  @Override
  public List<RedisNode> seeds() {
    return List.copyOf(sentinels);
  }

  /** Returns the master according to the first live Sentinel, which must not be paused. */
  public RedisNode master() {
    RedisNode sentinel =
        sentinels.stream().filter(node -> node.server().isAlive()).findFirst().orElseThrow();
    List<?> address =
        (List<?>) requireNonNull(sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", MASTER_NAME));
    int port = Integer.parseInt((String) address.get(1));
    return nodes().stream().filter(node -> node.port() == port).findFirst().orElseThrow();
  }

  @Override
  public RedisNode masterOf(String key) {
    return master();
  }

  /** Has a Sentinel replace the master though it is healthy, and returns the new one. */
  public RedisNode failOver() {
    RedisNode old = master();
    awaitServers(
        "a failover", () -> sentinels.get(0).call("SENTINEL", "FAILOVER", MASTER_NAME) != null);
    awaitServers("a new master", () -> !master().equals(old));
    return master();
  }

  /** Waits until every live replica follows the master, and the Sentinels know each other. */
  public void awaitHealthy() {
    awaitServers(
        "the replicas",
        () ->
            master().replicasOnline()
                == nodes().stream().filter(node -> node.server().isAlive()).count() - 1);
    String known = "slaves=%d,sentinels=%d".formatted(nodes().size() - 1, SENTINELS);
    awaitServers(
        "the Sentinels",
        () -> sentinels.stream().allMatch(node -> node.text("INFO", "sentinel").contains(known)));
  }

  @Override
  String urlWith(String credentials) {
    String password = setup.password();
    return location("-sentinel", credentials)
        + "?master="
        + MASTER_NAME
        + (password == null ? "" : "&sentinelPassword=" + escape(password));
  }

  @Override
  public void close() {
    sentinels.forEach(RedisNode::close);
    super.close();
  }
}
