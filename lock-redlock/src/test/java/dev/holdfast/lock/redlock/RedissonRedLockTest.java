package dev.holdfast.lock.redlock;

import static dev.holdfast.lock.redlock.Fleet.PATIENCE;
import static dev.holdfast.lock.testkit.Polling.eventually;
import static java.time.Duration.ZERO;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.RedissonRedLock;
import org.redisson.api.RLock;

/** A fleet that moves over from Redisson's RedLock one instance at a time. */
@FleetTest
@SuppressWarnings({"deprecation", "LockNotBeforeTry"})
class RedissonRedLockTest {
  private static final String CHANNEL = "redisson_lock__channel:{n}";

  @AutoClose private final Fleet fleet = new Fleet(3);

  private final RLock theirs =
      new RedissonRedLock(
          fleet.masters.stream()
              .map(master -> fleet.client(Fleet.clientConfig(master)).getLock("n"))
              .toArray(RLock[]::new));

  private static boolean hasListener(RedisServer master) {
    return master.list("PUBSUB", "CHANNELS").contains(CHANNEL);
  }

  @Test
  void theirHolderKeepsUsOutAndWakesUs() throws Exception {
    Lock ours = fleet.open("namespace=&lease=3s").get("n");
    fleet.awaitQuarantine(Duration.ofSeconds(3));
    theirs.lock();
    assertThat(ours.tryAcquire(ZERO)).isEmpty();
    assertThat(ours.isLocked()).isTrue();
    CompletableFuture<Lease> waiter = ours.acquireAsync(PATIENCE);
    eventually(() -> assertThat(fleet.masters).allMatch(RedissonRedLockTest::hasListener));
    assertThat(waiter).isNotDone();

    // A waiter also asks each second by itself, so being woken shows as asking more often.
    RedisServer master = fleet.master(0);
    long start = System.nanoTime();
    long before = Fleet.calls(master, "evalsha");
    eventually(
        () -> {
          master.call("PUBLISH", CHANNEL, "0");
          assertThat(Fleet.calls(master, "evalsha") - before)
              .isGreaterThan(5 + 2 * Duration.ofNanos(System.nanoTime() - start).toSeconds());
        });
    theirs.unlock();
    waiter.join().close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"redlock", "multilock"})
  void ourHolderKeepsThemOutAndWakesThem(String strategy) throws Exception {
    Lease held = fleet.open("namespace=&lease=3s&strategy=" + strategy).get("n").acquire(PATIENCE);
    fleet.awaitOnEveryMaster("n");
    assertThat(theirs.tryLock()).isFalse();
    // Redisson sleeps for the time to live that it finds, so only a message can wake it in time.
    fleet.master(0).call("PEXPIRE", "n", "3600000");
    FutureTask<Boolean> waiter = new FutureTask<>(() -> theirs.tryLock(60, 60, MINUTES));
    new Thread(waiter).start();
    eventually(() -> assertThat(hasListener(fleet.master(0))).isTrue());
    assertThat(waiter).isNotDone();

    held.close();
    assertThat(waiter.get(PATIENCE.toMillis(), MILLISECONDS)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"redlock", "multilock"})
  void bothTakeTurnsAndNeverOverlap(String strategy) throws Exception {
    Lock ours = fleet.open("namespace=&lease=3s&strategy=" + strategy).get("n");
    ours.acquire(PATIENCE).close();
    AtomicInteger inside = new AtomicInteger();
    FutureTask<Integer> theirCrowd = new FutureTask<>(() -> largestCrowd(theirs, inside));
    new Thread(theirCrowd).start();
    assertThat(List.of(largestCrowd(ours, inside), theirCrowd.get())).containsOnly(1);
  }

  private static int largestCrowd(java.util.concurrent.locks.Lock lock, AtomicInteger inside)
      throws InterruptedException {
    int largest = 0;
    for (int turn = 0; turn < 30; turn++) {
      lock.lock();
      try {
        largest = Math.max(largest, inside.incrementAndGet());
        Thread.sleep(2);
        inside.decrementAndGet();
      } finally {
        lock.unlock();
      }
    }
    return largest;
  }
}
