package dev.holdfast.lock.hazelcast;

import static dev.holdfast.lock.core.spi.Access.EXCLUSIVE;
import static dev.holdfast.lock.core.spi.Access.READ;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.HazelcastClientNotActiveException;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.impl.clientside.HazelcastClientProxy;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.internal.networking.nio.NioThread;
import com.hazelcast.internal.util.ConcurrencyDetection;
import com.hazelcast.map.IMap;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.core.spi.Access;
import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.spi.Settings;
import dev.holdfast.lock.testkit.FreePorts;
import dev.holdfast.lock.testkit.hazelcast.HazelcastCluster;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The store with no engine, so that a claim that is left alone acts like a killed process. */
class HazelcastStoreTest {
  private static final Duration PATIENCE = ofSeconds(30);
  private static HazelcastCluster cluster;
  private static HazelcastInstance client;

  private final String name = UUID.randomUUID().toString();
  private final List<HazelcastStore> stores = new ArrayList<>();
  private final HazelcastStore store = open(client, Duration.ZERO);

  @BeforeAll
  static void startCluster() {
    cluster = HazelcastCluster.start(1);
    client = cluster.newClient();
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @AfterEach
  void closeStores() {
    stores.forEach(HazelcastStore::close);
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(ints = {1_000, 1_250, 1_500, 1_999})
  void keepsAGrantForAllOfItsTimeThoughHazelcastRoundsDown(int millis) {
    long start = System.nanoTime();
    hold(store, EXCLUSIVE, ofMillis(millis));

    awaitGrant(claim(store, EXCLUSIVE, ofSeconds(1)), false);

    assertThat(since(start)).isGreaterThanOrEqualTo(ofMillis(millis));
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(ints = {-1, 1})
  void aWaiterWithAWrongClockEntersWhenTheGrantEnds(int hours) {
    HazelcastStore skewed = open(client, ofHours(hours));
    long start = System.nanoTime();
    hold(store, EXCLUSIVE, ofSeconds(2));

    awaitGrant(claim(skewed, EXCLUSIVE, ofSeconds(1)), true);

    assertThat(since(start)).isGreaterThanOrEqualTo(ofSeconds(2));
  }

  @Test
  @Execution(CONCURRENT)
  void aLateWaiterDoesNotStartTheHoldersTimeAgain() throws InterruptedException {
    Ticket holder = holdLone(ofMinutes(1));
    long end = map().getEntryView(key()).getExpirationTime();
    Thread.sleep(3_000);

    assertThat(isGranted(claim(store, EXCLUSIVE, ofSeconds(1)), true)).isFalse();

    assertThat(store.entry(name).map().beatEnd(key(), holder).orElseThrow())
        .isBetween(end, end + 2_000);
  }

  @Test
  @Execution(CONCURRENT)
  void aFreeNameTakesOneEntryThatExpiresByItself() {
    holdLone(ofMinutes(1));

    assertThat(entries()).containsExactly(key());
    assertThat(map().getEntryView(key()).getTtl()).isEqualTo(61_000);
  }

  @Test
  @Execution(CONCURRENT)
  void aReleaseWakesTheNextWaiterByAnEvent() throws InterruptedException {
    Claim holder = hold(store, EXCLUSIVE, ofMinutes(1));
    Hints hints = new Hints();
    Claim waiter = open(client, Duration.ZERO).claim(spec(EXCLUSIVE, ofMinutes(1)), hints);
    assertThat(isGranted(waiter, true)).isFalse();
    assertThat(hints.retried.getCount()).isOne();

    assertThat(holder.release().join()).isEqualTo(Release.DONE);

    assertThat(hints.retried.await(30, SECONDS)).isTrue();
    assertThat(isGranted(waiter, true)).isTrue();
    assertThat(waiter.release().join()).isEqualTo(Release.DONE);
    await().atMost(PATIENCE).until(this::entries, List::isEmpty);
  }

  @Test
  @Execution(CONCURRENT)
  void aWaiterThatIsGrantedGetsItsWholeTimeAndNotThatOfAPlace() {
    Claim holder = hold(store, EXCLUSIVE, ofMinutes(1));
    Claim waiter = claim(store, EXCLUSIVE, ofMinutes(5));
    assertThat(isGranted(waiter, true)).isFalse();
    holder.release().join();

    awaitGrant(waiter, true);

    assertThat(store.holders(name).join().get(0).timeLeft()).isGreaterThan(ofMinutes(4));
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(booleans = {false, true})
  void anExpiredClaimCannotTouchTheNextHolder(boolean renewedOnce) {
    Claim expired = hold(store, EXCLUSIVE, ofSeconds(2));
    if (renewedOnce) {
      assertThat(expired.renew(ofSeconds(2)).join()).isEqualTo(ofSeconds(2));
    }
    awaitGrant(claim(store, EXCLUSIVE, ofMinutes(5)), false);
    Object before = map().get(key());
    long end = map().getEntryView(key()).getExpirationTime();

    assertThat(expired.renew(ofSeconds(2)).join()).isZero();
    assertThat(expired.release().join()).isEqualTo(Release.ABSENT);

    assertThat(map().get(key())).isEqualTo(before);
    assertThat(map().getEntryView(key()).getExpirationTime()).isEqualTo(end);
  }

  @Test
  @Execution(CONCURRENT)
  void aRepeatedAttemptLeavesOneGrant() {
    hold(store, READ, ofMinutes(1));
    Claim reader = hold(store, READ, ofMinutes(1));

    assertThat(isGranted(reader, false)).isTrue();

    assertThat(store.holders(name).join()).hasSize(2);
    reader.release().join();
    assertThat(store.holders(name).join()).hasSize(1);
  }

  @Test
  @Execution(CONCURRENT)
  void aConnectedStoreClearsAwayADeadHolderThatNobodyAsksFor() {
    hold(store, EXCLUSIVE, ofSeconds(2)).renew(ofSeconds(2)).join();
    assertThat(entries()).hasSize(2);

    await().atMost(PATIENCE).until(this::entries, List::isEmpty);
  }

  @Test
  @Execution(CONCURRENT)
  void openingClearsAwayThoseWhoDiedWhileNobodyWasConnected() {
    Ticket beatless = new Ticket("dead.1/0", EXCLUSIVE, 1_000, 0, "1@elsewhere");
    map().set(key(), Roster.lone(beatless).anchored().text());

    open(client, Duration.ZERO);

    await().atMost(PATIENCE).until(this::entries, List::isEmpty);
  }

  @Test
  @Execution(CONCURRENT)
  void aForeignEntryIsAnErrorAndIsLeftAlone() {
    map().set(key(), 42);

    Claim claim = claim(store, EXCLUSIVE, ofSeconds(1));

    // A first attempt is sent directly, and a later one through a worker.
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> isGranted(claim, true))
          .cause()
          .isInstanceOf(LockConfigurationException.class)
          .hasMessageContaining("not written by Holdfast");
    }
    assertThat(claim.release().join()).isEqualTo(Release.ABSENT);
    assertThat(map().get(key())).isEqualTo(42);
  }

  @Test
  @Execution(CONCURRENT)
  void aClientThatPartitionsByTheAtSignSeesTheSameLock() {
    HazelcastInstance other =
        cluster.newClient(
            config ->
                config.setProperty(
                    "hazelcast.partitioning.strategy.class",
                    "com.hazelcast.partition.strategy.StringPartitioningStrategy"));
    ClaimSpec mine = new ClaimSpec(name + "@%40", "a.", 1, EXCLUSIVE, false, ofMinutes(1), null);
    ClaimSpec theirs = new ClaimSpec(mine.name(), "b.", 1, EXCLUSIVE, false, ofMinutes(1), null);

    assertThat(isGranted(store.claim(mine, new Hints()), false)).isTrue();

    assertThat(isGranted(open(other, Duration.ZERO).claim(theirs, new Hints()), true)).isFalse();
    assertThat(store.holders().join()).extracting(Holder::name).containsExactly(mine.name());
  }

  @Test
  @Execution(CONCURRENT)
  void theFirstRenewalWritesAgainAnAnchorThatMayHaveMissedTheBackup() {
    Claim holder = hold(store, EXCLUSIVE, ofMinutes(1));
    RosterEntry entry = store.entry(name);
    assertThat(entry.anchor(entry.read()).isLone()).isFalse();
    long version = map().getEntryView(key()).getVersion();

    assertThat(holder.renew(ofMinutes(1)).join()).isEqualTo(ofMinutes(1));
    assertThat(holder.renew(ofMinutes(1)).join()).isEqualTo(ofMinutes(1));

    assertThat(map().getEntryView(key()).getVersion()).isEqualTo(version + 1);
  }

  @Test
  @Execution(CONCURRENT)
  void aRepeatedAdvanceWritesAgainAMarkerThatMayHaveMissedTheBackup() {
    assertThat(store.advance("job", "001", "me").join()).isTrue();
    Object marker = entries().get(0);
    long version = map().getEntryView(marker).getVersion();

    assertThat(store.advance("job", "001", "me").join()).isTrue();
    assertThat(store.advance("job", "001", "other").join()).isFalse();

    assertThat(map().getEntryView(marker).getVersion()).isEqualTo(version + 1);
  }

  @Test
  @Execution(CONCURRENT)
  void anAttemptOnAClientThatWasShutDownLeavesNothingToRelease() {
    HazelcastInstance stopped = cluster.newClient();
    Claim claim = claim(open(stopped, Duration.ZERO), EXCLUSIVE, ofMinutes(1));
    stopped.shutdown();

    assertThatThrownBy(claim.attempt(false)::join)
        .hasCauseInstanceOf(HazelcastClientNotActiveException.class);

    assertThat(claim.release()).isCompletedWithValue(Release.ABSENT);
  }

  /**
   * Over its limit such a client blocks the sender, which must never be a caller or an I/O thread.
   */
  @Test
  @Execution(CONCURRENT)
  void onlyAClientWithNoLimitOnItsCallsIsCalledDirectly() {
    ClientConfig config =
        HazelcastCluster.clientConfig(List.of(FreePorts.HOST + ":" + cluster.port(0)))
            .setClusterName(cluster.member(0).getConfig().getClusterName())
            .setProperty("hazelcast.client.max.concurrent.invocations", "100");
    HazelcastInstance limited = HazelcastClient.newHazelcastClient(config);
    try {
      HazelcastStore throughWorkers = open(limited, Duration.ZERO);

      assertThat(store.direct()).isNotNull();
      assertThat(throughWorkers.direct()).isNull();
      assertThat(claim(throughWorkers, EXCLUSIVE, ofMinutes(1)).attempt(false).join())
          .isInstanceOf(Answer.Granted.class);
    } finally {
      limited.shutdown();
    }
  }

  @Test
  @Execution(CONCURRENT)
  void aCallThatFollowsAReplyIsAnsweredAndLeavesAQuietClientQuiet() {
    HazelcastInstance quiet =
        cluster.newClient(
            config ->
                config
                    .setProperty("hazelcast.client.response.thread.count", "0")
                    .setProperty("hazelcast.client.concurrent.window.ms", "1000"));
    ConcurrencyDetection crowding = ((HazelcastClientProxy) quiet).client.getConcurrencyDetection();
    DirectCalls direct = open(quiet, Duration.ZERO).direct();
    Roster absent = Roster.lone(new Ticket("a.1/0", EXCLUSIVE, 1_000, 0, "1@elsewhere"));
    List<CompletableFuture<Boolean>> followers = new ArrayList<>();

    while (followers.isEmpty()) {
      await().until(() -> !crowding.isDetected());
      direct
          .remove(key(), absent)
          .thenRun(
              () -> {
                if (Thread.currentThread() instanceof NioThread) {
                  followers.add(direct.remove(key(), absent));
                }
              })
          .join();
    }

    assertThat(followers.get(0).join()).isFalse();
    assertThat(crowding.isDetected()).isFalse();
  }

  private HazelcastStore open(HazelcastInstance instance, Duration skew) {
    Settings settings = Settings.parse("timeout=30s&namespace=" + name + ":");
    InstantSource clock = InstantSource.offset(InstantSource.system(), skew);
    HazelcastStore opened = new HazelcastStore(Connection.over(instance), settings, clock);
    stores.add(opened);
    return opened;
  }

  private ClaimSpec spec(Access access, Duration timeToLive) {
    return new ClaimSpec(name, UUID.randomUUID() + ".", 1, access, false, timeToLive, null);
  }

  private Claim claim(HazelcastStore in, Access access, Duration timeToLive) {
    return in.claim(spec(access, timeToLive), new Hints());
  }

  private Claim hold(HazelcastStore in, Access access, Duration timeToLive) {
    Claim claim = claim(in, access, timeToLive);
    assertThat(isGranted(claim, false)).isTrue();
    return claim;
  }

  private Ticket holdLone(Duration timeToLive) {
    hold(store, EXCLUSIVE, timeToLive);
    return Roster.parse(map().get(key())).tickets().get(0);
  }

  private static boolean isGranted(Claim claim, boolean willWait) {
    return claim.attempt(willWait).join() instanceof Answer.Granted;
  }

  private static void awaitGrant(Claim claim, boolean willWait) {
    await().atMost(PATIENCE).pollInterval(ofMillis(20)).until(() -> isGranted(claim, willWait));
  }

  private static Duration since(long start) {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  private static IMap<Object, Object> map() {
    return client.getMap(LockMap.NAME);
  }

  private String key() {
    return store.entry(name).key();
  }

  private List<Object> entries() {
    return map().keySet().stream().filter(key -> key.toString().contains(name)).toList();
  }
}
