package dev.holdfast.lock.redlock;

import static dev.holdfast.lock.redlock.Fleet.PATIENCE;
import static dev.holdfast.lock.redlock.Fleet.has;
import static dev.holdfast.lock.testkit.Direction.REPLIES;
import static dev.holdfast.lock.testkit.Direction.REQUESTS;
import static dev.holdfast.lock.testkit.Polling.eventually;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** One master of three is frozen, slow, cut off or out of step. */
@FleetTest
class BadMinorityTest {
  private static final Duration LEASE = Duration.ofSeconds(3);

  @AutoClose private final Fleet fleet = new Fleet(3);

  @Test
  void frozenMasterHoldsNoCallUpAndCollectsNoBacklog() throws Exception {
    // With this timeout, a call that waited for the frozen master would outlast the test.
    LockFactory locks = fleet.own(LockFactory.open(fleet.url() + "?lease=3s&timeout=1h"));
    LockFactory rival = fleet.own(LockFactory.open(fleet.url() + "?lease=3s&timeout=1h"));
    fleet.awaitQuarantine(LEASE);
    RedisServer frozen = fleet.master(0);
    frozen.pause();

    try (Lease held = locks.get("n").acquire(ZERO)) {
      assertThat(rival.get("n").tryAcquire(ZERO)).isEmpty();
      assertThat(rival.get("n").isLocked()).isTrue();
      Thread.sleep(LEASE.toMillis());
    }
    for (int i = 0; i < 10; i++) {
      List<String> names = IntStream.range(0, 200).mapToObj(n -> "n" + n).toList();
      locks.all(names).acquire(PATIENCE).close();
    }

    frozen.resume();
    try (Lease after = locks.get("after").acquire(PATIENCE)) {
      eventually(() -> assertThat(has(frozen, "after")).isTrue());
    }
    // Each grant sets one time to live, and there were 2,000.
    assertThat(Fleet.calls(frozen, "pexpire")).isLessThan(500);
    eventually(() -> assertThat(fleet.leftovers("lock:")).isEmpty());
  }

  @Test
  void releaseThatAMinorityMissedIsRetried() throws Exception {
    List<FaultProxy> proxies = fleet.proxies();
    Lease held = fleet.open(proxies, "lease=3s").get("n").acquire(PATIENCE);
    eventually(() -> assertThat(has(fleet.master(2), "n")).isTrue());

    proxies.get(2).refuse();
    // So that only a release can remove it.
    fleet.master(2).call("PERSIST", "lock:n");
    held.close();
    assertThat(has(fleet.master(2), "n")).isTrue();
    proxies.get(2).heal();
    eventually(() -> assertThat(has(fleet.master(2), "n")).isFalse());
  }

  @Test
  void slowRoundWinsOnceItsVotesAreConfirmed() throws Exception {
    List<FaultProxy> proxies = fleet.proxies();
    proxies.get(2).refuse();
    Lock lock = fleet.open(proxies, "lease=8s").get("n");
    fleet.awaitQuarantine(Duration.ofSeconds(8));
    proxies.get(1).delay(REPLIES, Duration.ofMillis(1_100));
    try (Lease lease = lock.acquire(ZERO)) {
      assertThat(lease.isValid()).isTrue();
    }
  }

  @Test
  void slowRoundDoesNotCountAVoteThatWasTakenBackMeanwhile() throws Exception {
    List<FaultProxy> proxies = fleet.proxies();
    proxies.get(2).refuse();
    Lock lock = fleet.open(proxies, "lease=8s").get("n");
    fleet.awaitQuarantine(Duration.ofSeconds(8));
    proxies.get(1).hold(REQUESTS);
    CompletableFuture<Lease> request = lock.acquireAsync(ZERO);
    eventually(() -> assertThat(has(fleet.master(0), "n")).isTrue());

    // As a restart and a refill by another holder would.
    fleet.master(0).call("SET", "lock:n", "rival", "PX", "60000");
    Thread.sleep(1_100);
    proxies.get(1).heal();
    assertThat(request).failsWithin(PATIENCE);
  }

  @Test
  void tokensRiseAcrossChangingMajoritiesThoughOneCounterIsFarAhead() throws Exception {
    long farAhead = (System.currentTimeMillis() + Duration.ofDays(365).toMillis()) * 1_000;
    fleet
        .master(0)
        .call(
            "EVAL",
            "redis.call('hset', 'lock:\\255counter', 'number', ARGV[1])",
            "0",
            "" + farAhead);
    List<Lock> eachMissingOne = new ArrayList<>();
    for (int missing : new int[] {2, 0, 1}) {
      List<FaultProxy> proxies = fleet.proxies();
      proxies.get(missing).refuse();
      eachMissingOne.add(fleet.open(proxies, "lease=3s").get("n"));
    }

    List<Long> tokens = new ArrayList<>();
    for (int turn = 0; turn < 12; turn++) {
      tokens.add(eachMissingOne.get(turn % 3).withLock(PATIENCE, Lease::fencingToken));
    }
    assertThat(tokens).isSorted().doesNotHaveDuplicates();
    assertThat(tokens.get(0) / 1_024).isGreaterThan(farAhead);
  }

  @Test
  void racingClaimsOfATickHaveExactlyOneWinner() {
    fleet.master(0).kill();
    List<LockFactory> clients = Stream.generate(() -> fleet.open("lease=3s")).limit(3).toList();
    for (int i = 0; i < 30; i++) {
      Instant tick = Instant.EPOCH.plusSeconds(i);
      List<CompletableFuture<Boolean>> claims =
          clients.stream().map(locks -> locks.claimTick("job", tick)).toList();
      assertThat(claims.stream().map(CompletableFuture::join)).containsOnlyOnce(true);
    }
  }

  @Test
  void noKeyLivesLongerThanTheLeaseThoughAFixedHoldDoes() throws Exception {
    LockOptions fixed = LockOptions.defaults().withFixedLease(Duration.ofHours(1));
    Lease held = fleet.open("lease=3s").get("n", fixed).acquire(PATIENCE);
    CompletableFuture<Lease> waiter = fleet.open("lease=3s").get("n", fixed).acquireAsync(PATIENCE);
    String longest =
        "local ttl = 0 for _, key in ipairs(redis.call('keys', '*')) do"
            + " ttl = math.max(ttl, redis.call('pttl', key)) end return ttl";

    for (int i = 0; i < 20; i++) {
      assertThat(fleet.masters.stream().map(master -> (Long) master.call("EVAL", longest, "0")))
          .allMatch(ttl -> ttl <= LEASE.toMillis())
          .anyMatch(ttl -> ttl > 0);
      Thread.sleep(200);
    }
    held.close();
    waiter.join().close();
  }
}
