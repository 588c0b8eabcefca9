package dev.holdfast.lock.zookeeper;

import static dev.holdfast.lock.testkit.Polling.await;
import static dev.holdfast.lock.zookeeper.Servers.INSPECTOR;
import static dev.holdfast.lock.zookeeper.Servers.SHARED;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.testkit.Direction;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.FreePorts;
import dev.holdfast.lock.testkit.zookeeper.ZooKeeperEnsemble;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.common.PathUtils;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is stored, how it is batched, and ZooKeeper's limits on both. */
class NodesTest extends ZooKeeperTestBase {
  @Test
  void namesMapOneToOneOntoValidPaths() {
    Layout layout = new Layout("", "lock:");
    String[] parts = {
      "a",
      ".",
      "/",
      "%",
      "2F",
      "u",
      "h",
      "ticks",
      "zookeeper",
      "\0",
      "\n",
      "\u009f",
      "\ud83d",
      "\ude00",
      "\uf8ff",
      "\uffff",
      "é",
      "$1",
      "\\",
      "x".repeat(40)
    };
    Random random = new Random(1);
    Map<String, String> nameByPath = new HashMap<>();
    for (int i = 0; i < 20_000; i++) {
      String name =
          String.join("", random.ints(1 + i % 5, 0, parts.length).mapToObj(n -> parts[n]).toList());
      String path = layout.lock(name);
      PathUtils.validatePath(path);
      assertThat(path.lastIndexOf('/')).isEqualTo("/lock:".length());
      assertThat(nameByPath.computeIfAbsent(path, first -> name)).isEqualTo(name);
      assertThat(Layout.unescape(Layout.escape(name))).isEqualTo(name);
    }
  }

  /** Most make the longest path that is not hashed, and the rest the largest data. */
  @Test
  void tenThousandLongNamesAreHeldAndListed() throws Exception {
    List<String> names =
        IntStream.range(10_000, 20_000)
            .mapToObj(i -> i + "订".repeat(i < 10_500 ? 1_019 : 25))
            .toList();
    String ownServer = closing(ZooKeeperEnsemble.start(1)).connectString();
    LockFactory locks = open(ownServer, "lease=2m");
    Lease all = locks.all(names).acquire(Duration.ofMinutes(1));
    assertThat(locks.holders().stream().map(Holder::name).sorted().toList().equals(names)).isTrue();
    all.close();
    CuratorFramework client = curator(ownServer);
    await().until(() -> client.checkExists().forPath(root).getNumChildren() == 0);
  }

  @Test
  void aSessionNeverOwnsMorePathsThanItsEndCanCarry() throws Exception {
    INSPECTOR.create().forPath(root);
    LockFactory locks = closing(LockFactory.open(SHARED.url() + root + "?timeout=20s&namespace="));
    List<String> names = IntStream.range(0, 400).mapToObj(i -> i + "😀".repeat(500)).toList();
    assertThatThrownBy(() -> locks.all(names).acquire(PATIENCE))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("jute.maxbuffer");
    await().until(() -> locks.holders().isEmpty());
    locks.all(names.subList(0, 20)).acquire(PATIENCE).close();
  }

  @Test
  void aBadRequestFailsAloneAndFairClaimsOfOneBatchKeepOrderAndGetRisingTokens() throws Exception {
    FaultProxy proxy = proxy();
    LockFactory locks = open(proxy.address(), "");
    locks.get("makes the namespace's node").acquire(PATIENCE).close();
    INSPECTOR.create().withACL(ZooDefs.Ids.READ_ACL_UNSAFE).forPath(root + "/denied");

    for (boolean withBadRequest : List.of(false, true)) {
      proxy.hold(Direction.REQUESTS);
      List<CompletableFuture<Lease>> leases = new ArrayList<>();
      leases.add(locks.get("sent ahead of the batch").acquireAsync(PATIENCE));
      CompletableFuture<Lease> bad =
          withBadRequest ? locks.get("denied").acquireAsync(PATIENCE) : null;
      for (int i = 0; i < 5; i++) {
        leases.add(locks.get("n", LockOptions.defaults().withFair(true)).acquireAsync(PATIENCE));
      }
      proxy.heal();

      List<Long> tokens = new ArrayList<>();
      for (CompletableFuture<Lease> next : leases) {
        try (Lease lease = next.get(30, SECONDS)) {
          tokens.add(lease.fencingToken());
        }
      }
      assertThat(tokens.subList(1, 6)).isSorted().doesNotHaveDuplicates();
      if (withBadRequest) {
        assertThatThrownBy(bad::join).hasCauseInstanceOf(LockConfigurationException.class);
      }
    }
  }

  @Test
  void eachWaiterWatchesOnlyItsPredecessor() throws Exception {
    List<CompletableFuture<Lease>> leases = new ArrayList<>();
    List<String> inOrder = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      leases.add(open().get("n").acquireAsync(PATIENCE));
      await().until(() -> tickets("n").size() == leases.size());
      tickets("n").stream().filter(node -> !inOrder.contains(node)).forEach(inOrder::add);
    }
    await()
        .untilAsserted(
            () ->
                assertThat(SHARED.command(0, "wchc").lines().filter(line -> line.contains(root)))
                    .map(String::strip)
                    .containsExactlyInAnyOrderElementsOf(inOrder.subList(0, 3)));
    for (CompletableFuture<Lease> lease : leases) {
      lease.get(30, SECONDS).close();
    }
  }

  @Test
  void aQueueDrainsAndStartsAfreshBeforeItsCounterOverflows(@TempDir File data) throws Exception {
    ZooKeeperServer server = new ZooKeeperServer(data, data, 2_000);
    int port = FreePorts.reserve();
    ServerCnxnFactory listener =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getAllByName(FreePorts.HOST)[0], port), 0);
    listener.startup(server);
    closing(listener::shutdown);
    Lease first = open(FreePorts.HOST + ":" + port, "").get("n").acquire(PATIENCE);
    long token = first.fencingToken();
    server.getZKDatabase().getNode(root + "/n").stat.setCversion(Integer.MAX_VALUE);

    LockFactory later = open(FreePorts.HOST + ":" + port, "");
    assertThat(later.get("n").tryAcquire(Duration.ofMillis(300))).isEmpty();
    first.close();
    try (Lease second = later.get("n").acquire(PATIENCE)) {
      assertThat(second.fencingToken()).isGreaterThan(token);
      assertThat(later.holders().get(0).grant()).endsWith("lock-0000000000");
    }
  }
}
