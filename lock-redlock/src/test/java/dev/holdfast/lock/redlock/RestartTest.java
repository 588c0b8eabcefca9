package dev.holdfast.lock.redlock;

import static dev.holdfast.lock.redlock.Fleet.PATIENCE;
import static dev.holdfast.lock.redlock.Fleet.has;
import static dev.holdfast.lock.testkit.Polling.eventually;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.ReadWriteLock;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Masters that forget. */
@FleetTest
class RestartTest {
  private static final Duration LEASE = Duration.ofSeconds(3);

  @AutoClose private final Fleet fleet = new Fleet(3);

  @Test
  void newMastersGrantNothingAndSayForHowLong() {
    Lock lock = fleet.open("lease=5m").get("n");
    // The lease and a second, from the end of the second in which the master started.
    assertThat(quarantineLeft(lock)).isBetween(Duration.ofMinutes(4), Duration.ofSeconds(302));
    assertThatThrownBy(lock::tryLock).hasMessageContaining(fleet.master(1).address());
    eventually(() -> assertThat(fleet.leftovers("lock:")).isEmpty());
  }

  private static Duration quarantineLeft(Lock lock) {
    String message =
        catchThrowableOfType(LockUnavailableException.class, lock::tryLock).getMessage();
    assertThat(message).contains("started lately");
    return Duration.ofMillis(Long.parseLong(message.replaceFirst(".*?another (\\d+) ms.*", "$1")));
  }

  @Test
  void quarantineEndsAfterALeaseAndASecond() throws Exception {
    long beforeRestart = System.nanoTime();
    fleet.masters.forEach(RedisServer::restartEmpty);
    fleet.open("lease=3s").get("n").acquire(PATIENCE).close();
    assertThat(Duration.ofNanos(System.nanoTime() - beforeRestart))
        .isGreaterThan(LEASE.plusSeconds(1));
  }

  @Test
  void frozenMasterIsNotWaitedForOnceAnotherIsOutOfQuarantine() {
    fleet.awaitQuarantine(LEASE);
    fleet.master(1).restartEmpty();
    try (LockFactory locks = LockFactory.open(fleet.url() + "?lease=3s&timeout=10m")) {
      fleet.master(0).pause();
      try {
        assertThat(locks.get("n").acquireAsync(PATIENCE).thenAccept(Lease::close))
            .succeedsWithin(PATIENCE);
      } finally {
        fleet.master(0).resume();
      }
    }
  }

  @Test
  void quarantineGoesByTheLongestLeaseThatAnyMasterKnowsOf() {
    List<FaultProxy> proxies = fleet.proxies();
    proxies.get(2).refuse();
    fleet.open(proxies, "lease=5m");
    fleet.master(1).restartEmpty();
    fleet.awaitQuarantine(Duration.ofSeconds(1));

    assertThat(quarantineLeft(fleet.open("lease=1s").get("n")))
        .isGreaterThan(Duration.ofMinutes(4));
  }

  @Test
  void masterThatRestartsEmptyUnderAHolderAdmitsNoRival() throws Exception {
    List<FaultProxy> holderPaths = fleet.proxies();
    holderPaths.get(2).refuse();
    Lock holder = fleet.open(holderPaths, "lease=6s").get("n");
    // The rival can reach only the master that forgets and the one that never knew.
    List<FaultProxy> rivalPaths = fleet.proxies();
    rivalPaths.get(0).refuse();
    Lock rival = fleet.open(rivalPaths, "lease=6s").get("n");
    Lease held = holder.acquire(PATIENCE);

    fleet.master(1).restartEmpty();
    try (Lease next = rival.acquire(PATIENCE)) {
      assertThat(held.isValid()).isFalse();
    }
  }

  @Test
  void longHoldSurvivesARollingRestart() throws Exception {
    Lease held = fleet.open("lease=3s").get("n").acquire(PATIENCE);
    long token = held.fencingToken();
    fleet.awaitOnEveryMaster("lock:n");
    CompletableFuture<Lease> rival = fleet.open("lease=3s").get("n").acquireAsync(PATIENCE);

    restartOneByOne(held);
    assertThat(rival).isNotDone();
    held.close();
    try (Lease next = rival.join()) {
      assertThat(next.fencingToken()).isGreaterThan(token);
    }
  }

  @Test
  void downgradedReaderSurvivesARollingRestartWhileAWriterWaits() throws Exception {
    ReadWriteLock sides = fleet.open("lease=3s").readWrite("n");
    Lock rival = fleet.open("lease=3s").get("n");
    Lock other = fleet.open("lease=3s").get("n");
    fleet.awaitQuarantine(LEASE);
    List<CompletableFuture<Void>> writers =
        sides
            .writeLock()
            .withLock(
                PATIENCE,
                writing -> {
                  fleet.awaitOnEveryMaster("lock:n");
                  List<CompletableFuture<Void>> waiting =
                      List.of(
                          rival.acquireAsync(PATIENCE).thenAccept(Lease::close),
                          other.acquireAsync(PATIENCE).thenAccept(Lease::close));
                  assertThat(sides.readLock().tryLock()).isTrue();
                  return waiting;
                });

    restartOneByOne(sides.readLock().currentLease().orElseThrow());
    assertThat(writers).noneMatch(CompletableFuture::isDone);
    sides.readLock().unlock();
    writers.forEach(CompletableFuture::join);
  }

  private void restartOneByOne(Lease held) {
    for (RedisServer master : fleet.masters) {
      master.restartEmpty();
      eventually(() -> assertThat(Fleet.uptime(master)).isGreaterThanOrEqualTo(3));
      eventually(() -> assertThat(has(master, "n")).isTrue());
      assertThat(held.isValid()).isTrue();
    }
  }

  @Test
  void startsWithAMinorityDownAndTakesItInLater() throws Exception {
    fleet.master(0).kill();
    LockFactory locks = fleet.open("lease=3s");
    Lease held = locks.get("held").acquire(PATIENCE);

    fleet.master(0).restart();
    eventually(() -> assertThat(has(fleet.master(0), "held")).isTrue());
    fleet.awaitQuarantine(LEASE);
    fleet.master(1).kill();
    locks.get("new").acquire(ZERO).close();
    Thread.sleep(LEASE.toMillis());
    held.close();
  }
}
