package dev.holdfast.lock.hazelcast;

import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.hazelcast.client.config.RoutingMode;
import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.NetworkConfig;
import com.hazelcast.config.SplitBrainProtectionConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.partition.PartitionService;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Access;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.spi.Settings;
import dev.holdfast.lock.testkit.Direction;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.Network;
import dev.holdfast.lock.testkit.hazelcast.HazelcastCluster;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterFaultsTest {
  private static final Duration PATIENCE = ofSeconds(40);
  private static final String OPTIONS = "lease=6s&timeout=20s";

  /** Joining and repartitioning take far less work with few partitions. */
  private static void small(Config config) {
    config.setProperty("hazelcast.partition.count", "11");
  }

  @Test
  @Execution(CONCURRENT)
  void holdsAndContendersOutliveAMember() throws Exception {
    try (HazelcastCluster cluster = HazelcastCluster.start(3, ClusterFaultsTest::small);
        LockFactory a = LockFactory.open(cluster.url() + "?" + OPTIONS);
        LockFactory b = HazelcastLocks.over(cluster.member(0), OPTIONS)) {
      List<String> names = IntStream.range(0, 40).mapToObj(i -> "held-" + i).toList();
      List<Lease> leases = new ArrayList<>();
      for (String name : names) {
        leases.add(a.get(name).acquire(PATIENCE));
      }
      Contest contest = new Contest(nameOwnedBy(cluster.member(2)));
      List<CompletableFuture<Void>> players = List.of(contest.join(a), contest.join(b));
      contest.awaitTurns(20);

      cluster.kill(2);
      Thread.sleep(7_500);

      contest.awaitTurns(20);
      contest.over.set(true);
      players.forEach(CompletableFuture::join);
      assertThat(leases).allMatch(Lease::isValid);
      assertThat(names).noneMatch(name -> b.get(name).tryLock());
      leases.forEach(Lease::close);
    }
  }

  @Test
  @Execution(CONCURRENT)
  void withProtectionTheMinoritysHolderIsToldAndNothingIsGrantedThere() throws Exception {
    try (HazelcastCluster cluster =
            HazelcastCluster.start(
                3,
                config -> {
                  small(config);
                  config
                      .addSplitBrainProtectionConfig(
                          new SplitBrainProtectionConfig("most", true, 2))
                      .addMapConfig(new MapConfig("holdfast").setSplitBrainProtectionName("most"));
                });
        LockFactory minority = HazelcastLocks.over(cluster.member(2), "lease=3s&timeout=4s");
        HazelcastStore minorityStore =
            new HazelcastStore(
                Connection.over(cluster.member(2)),
                Settings.parse(OPTIONS),
                InstantSource.system());
        LockFactory majority = HazelcastLocks.over(cluster.member(0), OPTIONS)) {
      String name = nameOwnedBy(cluster.member(2));
      Lease cutOff = minority.get(name).acquire(PATIENCE);
      CountDownLatch told = new CountDownLatch(1);
      cutOff.onLost(told::countDown);

      cluster.isolate(2);

      try (Lease next = majority.get(name).acquire(PATIENCE)) {
        assertThat(cutOff.isValid()).isFalse();
        assertThat(next.isValid()).isTrue();
      }
      assertThat(told.await(30, SECONDS)).isTrue();
      assertThatThrownBy(() -> minority.get("free").tryAcquire(Duration.ZERO))
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("Split brain protection");
      Claim refused =
          minorityStore.claim(
              new ClaimSpec("free", "a.", 1, Access.EXCLUSIVE, false, PATIENCE, null), new Hints());
      assertThatThrownBy(refused.attempt(false)::join)
          .hasMessageContaining("Split brain protection");
      assertThat(refused.release()).isCompletedWithValue(Release.ABSENT);
    }
  }

  @Test
  @Execution(CONCURRENT)
  void withoutProtectionEachSideOfASplitGrants() throws InterruptedException {
    try (HazelcastCluster cluster = HazelcastCluster.start(2, ClusterFaultsTest::small);
        LockFactory left = HazelcastLocks.over(cluster.member(0), OPTIONS);
        LockFactory right = HazelcastLocks.over(cluster.member(1), OPTIONS)) {
      cluster.isolate(1);

      try (Lease one = left.get("both").acquire(PATIENCE);
          Lease other = right.get("both").acquire(PATIENCE)) {
        assertThat(List.of(one, other)).allMatch(Lease::isValid);
      }
    }
  }

  @Test
  @Execution(CONCURRENT)
  void aClusterThatRestartsEmptyForgetsAndTheHolderIsTold() throws InterruptedException {
    try (HazelcastCluster cluster = HazelcastCluster.start(1, ClusterFaultsTest::small);
        LockFactory locks = LockFactory.open(cluster.url() + "?" + OPTIONS)) {
      CountDownLatch told = new CountDownLatch(1);
      locks.get("forgotten").acquire(PATIENCE).onLost(told::countDown);

      cluster.restart(0);

      assertThat(told.await(30, SECONDS)).isTrue();
      try (Lease again = locks.get("forgotten").acquire(PATIENCE)) {
        assertThat(again.isValid()).isTrue();
      }
    }
  }

  @Test
  @Execution(CONCURRENT)
  void aMemberThatHasNotNoticedASplitGrantsNothingAlone() {
    List<FaultProxy> links = new ArrayList<>();
    try (HazelcastCluster cluster =
            HazelcastCluster.start(2, config -> behindProxy(config, links));
        Network network = Network.of(links);
        HazelcastStore store =
            new HazelcastStore(
                Connection.over(cluster.member(0)),
                Settings.parse(OPTIONS),
                InstantSource.system())) {
      ClaimSpec spec =
          new ClaimSpec(
              nameOwnedBy(cluster.member(0)), "a.", 1, Access.EXCLUSIVE, false, PATIENCE, null);
      await().atMost(PATIENCE).until(cluster.member(0).getPartitionService()::isClusterSafe);

      network.hold(Direction.BOTH);

      assertThatThrownBy(store.claim(spec, new Hints()).attempt(false)::join)
          .hasMessageContaining("may not have reached a backup");
      network.heal();
    }
  }

  /** The client's own connection lives on, so nothing tells it that its call is lost. */
  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(booleans = {false, true})
  void aCallThatIsLostBetweenMembersDoesNotHoldUpItsName(boolean afterRenewal) throws Exception {
    List<FaultProxy> links = new ArrayList<>();
    try (HazelcastCluster cluster =
            HazelcastCluster.start(2, config -> behindProxy(config, links));
        Network network = Network.of(links);
        LockFactory locks =
            HazelcastLocks.over(clientOfFirstMemberAlone(cluster), "lease=9s&timeout=4s")) {
      Lock lock = locks.get(nameOwnedBy(cluster.member(1)));
      await().atMost(PATIENCE).until(cluster.member(0).getPartitionService()::isClusterSafe);
      Lease lease = lock.acquire(PATIENCE);
      if (afterRenewal) {
        await().atMost(PATIENCE).until(() -> cluster.member(0).getMap(LockMap.NAME).size() > 1);
      }

      network.drop(Direction.BOTH);
      lease.close();
      network.heal();

      try (Lease next = lock.acquire(PATIENCE)) {
        assertThat(next.isValid()).isTrue();
      }
    }
  }

  private static HazelcastInstance clientOfFirstMemberAlone(HazelcastCluster cluster) {
    return cluster.newClient(
        config ->
            config
                .getNetworkConfig()
                .setAddresses(cluster.addresses().subList(0, 1))
                .getClusterRoutingConfig()
                .setRoutingMode(RoutingMode.SINGLE_MEMBER));
  }

  @Test
  @Execution(CONCURRENT)
  void aBeatLentOnAnotherMemberAllowsForThatMembersRounding() {
    try (HazelcastCluster cluster = HazelcastCluster.start(2, ClusterFaultsTest::small);
        Watchdog watchdog = new Watchdog(PATIENCE)) {
      PartitionService partitions = cluster.member(0).getPartitionService();
      IMap<Object, Object> entries = cluster.member(0).getMap(LockMap.NAME);
      LockMap map = new LockMap(entries, partitions, watchdog, entries::delete);
      String key = "lock/lock:" + nameOwnedBy(cluster.member(0));
      await().atMost(PATIENCE).until(partitions::isClusterSafe);
      Member owner = partitions.getPartition(key).getOwner();
      String id =
          IntStream.range(0, 1_000)
              .mapToObj(i -> "a.1/" + i)
              .filter(
                  i -> !owner.equals(partitions.getPartition("beat/" + i + " " + key).getOwner()))
              .findFirst()
              .orElseThrow();
      Ticket holder = new Ticket(id, Access.EXCLUSIVE, 60_000, 0, "1@elsewhere");
      map.swap(key, Roster.EMPTY, Roster.lone(holder));
      long end = entries.getEntryView(key).getExpirationTime();

      assertThat(map.lendBeatUntilExpiry(key, holder)).isTrue();

      assertThat(map.beatEnd(key, holder).orElseThrow()).isGreaterThanOrEqualTo(end + 1_000);
    }
  }

  private static void behindProxy(Config config, List<FaultProxy> proxies) {
    small(config);
    NetworkConfig network = config.getNetworkConfig();
    network
        .getJoin()
        .getTcpIpConfig()
        .setMembers(proxies.stream().map(FaultProxy::address).toList());
    FaultProxy proxy = FaultProxy.to(network.getPort());
    network.setPublicAddress(proxy.address());
    proxies.add(proxy);
  }

  private static String nameOwnedBy(HazelcastInstance member) {
    return IntStream.range(0, 1_000)
        .mapToObj(i -> "name-" + i)
        .filter(
            name ->
                member
                    .getPartitionService()
                    .getPartition("lock/lock:" + name)
                    .getOwner()
                    .localMember())
        .findFirst()
        .orElseThrow();
  }

  /** Factories that take one lock in turn, and fail if two are ever inside. */
  private static final class Contest {
    final String name;
    final AtomicBoolean over = new AtomicBoolean();
    final AtomicInteger inside = new AtomicInteger();
    final AtomicInteger turns = new AtomicInteger();

    Contest(String name) {
      this.name = name;
    }

    CompletableFuture<Void> join(LockFactory locks) {
      return CompletableFuture.runAsync(() -> play(locks), player -> new Thread(player).start());
    }

    private void play(LockFactory locks) {
      while (!over.get()) {
        try (Lease lease = locks.get(name).acquire(PATIENCE)) {
          assertThat(inside.incrementAndGet()).isOne();
          Thread.sleep(10);
          assertThat(lease.isValid()).isTrue();
          inside.decrementAndGet();
          turns.incrementAndGet();
        } catch (InterruptedException e) {
          throw new AssertionError(e);
        }
      }
    }

    void awaitTurns(int more) {
      int goal = turns.get() + more;
      await().atMost(PATIENCE).until(() -> turns.get() >= goal);
    }
  }
}
