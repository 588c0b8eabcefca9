package dev.holdfast.lock.testkit;

import static dev.holdfast.lock.testkit.FreePorts.HOST;
import static dev.holdfast.lock.testkit.Polling.awaitServers;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A Redis Cluster of three masters, which share the slots evenly, and their replicas. */
public final class RedisCluster extends RedisDeployment {
  private static final int MASTERS = 3;
  private static final int SLOTS = 16_384;
  private static final int BUS_OFFSET = 10_000;

  private RedisCluster(RedisSetup setup) {
    super(setup);
  }

  /**
   * Starts the servers, and waits until they could fail over. It takes two replicas each for a
   * grant to be acknowledged while an old master stays dead.
   */
  public static RedisCluster start(int replicasEach, RedisSetup setup) {
    RedisCluster cluster = new RedisCluster(setup);
    for (int i = 0; i < MASTERS * (1 + replicasEach); i++) {
      RedisNode node = cluster.addNode(cluster::config);
      node.call("CLUSTER", "SET-CONFIG-EPOCH", "" + (i + 1));
      if (i < MASTERS) {
        int last = (i + 1) * SLOTS / MASTERS - 1;
        node.call("CLUSTER", "ADDSLOTSRANGE", "" + i * SLOTS / MASTERS, "" + last);
      }
    }
    cluster.introduceAll();
    List<RedisNode> nodes = cluster.nodes();
    for (int i = MASTERS; i < nodes.size(); i++) {
      RedisNode replica = nodes.get(i);
      String master = idOf(nodes.get(i % MASTERS));
      awaitServers("a replica", () -> replica.call("CLUSTER", "REPLICATE", master) != null);
    }
    cluster.introduceAll();
    cluster.awaitHealthy();
    return cluster;
  }

  private List<String> config(int proxyPort) {
    return List.of(
        "cluster-enabled yes",
        "cluster-node-timeout " + setup.failureTimeout().toMillis(),
        "cluster-replica-validity-factor 0",
        "cluster-allow-replica-migration no",
        "cluster-require-full-coverage no",
        "cluster-announce-ip " + HOST,
        (setup.certificate() == null ? "cluster-announce-port " : "cluster-announce-tls-port ")
            + proxyPort);
  }

  /** Spreads each node's role at once, which gossip takes many seconds to do. */
  private void introduceAll() {
    for (RedisNode node : nodes()) {
      for (RedisNode other : nodes()) {
        if (!node.equals(other)) {
          int port = other.portBehindProxy();
          node.call("CLUSTER", "MEET", HOST, "" + port, "" + (port + BUS_OFFSET));
        }
      }
    }
  }

  /** Waits until every server is alive, knows its place, and is in step with its master. */
  public void awaitHealthy() {
    int replicas = nodes().size() - MASTERS;
    awaitServers(
        "the replicas",
        () -> masters().stream().mapToInt(RedisNode::replicasOnline).sum() == replicas);
    for (RedisNode node : nodes()) {
      awaitServers(
          "agreement on " + node.address(),
          () -> {
            String view = node.text("CLUSTER", "NODES");
            return node.text("CLUSTER", "INFO").contains("cluster_state:ok")
                && !view.contains("fail")
                && view.lines().count() == nodes().size()
                && view.lines().filter(line -> line.contains("slave")).count() == replicas;
          });
    }
  }

  /** Returns the live masters. No server may be paused. */
  public List<RedisNode> masters() {
    return nodes().stream().filter(RedisNode::isMaster).toList();
  }

  /** Returns a key's slot, as the servers work it out. */
  public int slotOf(String key) {
    return Integer.parseInt(masters().get(0).text("CLUSTER", "KEYSLOT", key));
  }

  @Override
  public RedisNode masterOf(String key) {
    return masterOf(slotOf(key));
  }

  private RedisNode masterOf(int slot) {
    for (RedisNode master : masters()) {
      for (Object entry : (List<?>) requireNonNull(master.call("CLUSTER", "SLOTS"))) {
        List<?> range = (List<?>) entry;
        if ((Long) range.get(0) <= slot
            && slot <= (Long) range.get(1)
            && ((List<?>) range.get(2)).get(2).equals(idOf(master))) {
          return master;
        }
      }
    }
    throw new IllegalStateException("No live master has slot " + slot);
  }

  /** Has a replica take over from this healthy master, and returns it. */
  public RedisNode failOver(RedisNode master) {
    String following = "myself,slave " + idOf(master);
    RedisNode heir =
        nodes().stream()
            .filter(node -> node.server().isAlive())
            .filter(node -> node.text("CLUSTER", "NODES").contains(following))
            .findFirst()
            .orElseThrow();
    heir.call("CLUSTER", "FAILOVER");
    awaitServers("a new master", () -> heir.isMaster() && !master.isMaster());
    return heir;
  }

  /** Begins to move this key's slot to another master, and moves no key yet. */
  public Migration beginMigration(String key) {
    return new Migration(slotOf(key));
  }

  /** One slot on its way between masters, by the steps of {@code redis-cli --cluster reshard}. */
  public final class Migration {
    private final String slot;
    private final RedisNode source;
    private final RedisNode target;

    private Migration(int slot) {
      List<RedisNode> masters = masters();
      this.slot = Integer.toString(slot);
      source = masterOf(slot);
      target = masters.get((masters.indexOf(source) + 1) % masters.size());
      target.call("CLUSTER", "SETSLOT", this.slot, "IMPORTING", idOf(source));
      source.call("CLUSTER", "SETSLOT", this.slot, "MIGRATING", idOf(target));
    }

    /** Moves one key. */
    public void move(String key) {
      try (RespConnection connection = source.connect(UTF_8)) {
        migrate(connection, key);
      }
    }

    /** Moves every key that is left, and does not hand the slot over yet. */
    public void moveAll() {
      // Latin-1 carries the bytes of any key there and back, text or not.
      try (RespConnection connection = source.connect(ISO_8859_1)) {
        List<?> keys;
        do {
          keys = (List<?>) requireNonNull(connection.call("CLUSTER", "GETKEYSINSLOT", slot, "10"));
          keys.forEach(key -> migrate(connection, (String) key));
        } while (!keys.isEmpty());
      }
    }

    private void migrate(RespConnection connection, String key) {
      List<String> command = new ArrayList<>();
      command.addAll(List.of("MIGRATE", HOST, "" + target.port(), "", "0", "10000"));
      if (setup.password() != null) {
        command.addAll(List.of("AUTH", setup.password()));
      }
      command.addAll(List.of("KEYS", key));
      connection.call(command.toArray(String[]::new));
    }

    /** Moves every key that is left, and hands the slot over. */
    public void finish() {
      moveAll();
      Stream.concat(Stream.of(target, source), masters().stream())
          .distinct()
          .forEach(master -> master.call("CLUSTER", "SETSLOT", slot, "NODE", idOf(target)));
    }
  }

  private static String idOf(RedisNode node) {
    return node.text("CLUSTER", "MYID");
  }

  @Override
  String urlWith(String credentials) {
    return location("-cluster", credentials);
  }
}
