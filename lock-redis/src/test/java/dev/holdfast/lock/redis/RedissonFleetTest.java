package dev.holdfast.lock.redis;

import static dev.holdfast.lock.testkit.Polling.eventually;
import static java.time.Duration.ZERO;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.RedisDeployment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** Our locks beside Redisson's on one name, as in a fleet that moves over. */
@ParameterizedClass
@EnumSource(names = {"STANDALONE", "CLUSTER"})
class RedissonFleetTest extends Fixture {
  enum Theirs {
    LOCK,
    WRITE,
    READ;

    RLock of(RedissonClient client, String name) {
      return switch (this) {
        case LOCK -> client.getLock(name);
        case WRITE -> client.getReadWriteLock(name).writeLock();
        case READ -> client.getReadWriteLock(name).readLock();
      };
    }
  }

  private final RedisDeployment redis;
  private final RedissonClient client;
  private final LockFactory locks;
  private final String name = namespace + "n";

  RedissonFleetTest(Layout layout) {
    redis = layout.shared();
    client = redisson(redis);
    locks = open(redis, "namespace=", "lease=1h");
  }

  private List<String> channelsOf(String lockName) {
    return redis.keysAndChannels(lockName).stream()
        .filter(key -> key.matches("redisson_(lock__channel|rwlock):.*"))
        .toList();
  }

  private void awaitSubscriber(String lockName) {
    eventually(() -> assertThat(channelsOf(lockName)).isNotEmpty());
  }

  @ParameterizedTest
  @EnumSource
  void theirHolderKeepsOutEveryModeOfOursAndIsNeverEvicted(Theirs kind) throws Exception {
    RLock theirs = kind.of(client, name);
    assertThat(theirs.tryLock(PATIENCE.toSeconds(), SECONDS)).isTrue();

    assertThat(locks.get(name).tryAcquire(MOMENT)).isEmpty();
    assertThat(locks.readWrite(name).readLock().tryAcquire(ZERO)).isEmpty();
    assertThat(locks.semaphore(name, 2).tryAcquire(ZERO)).isEmpty();
    Holder holder = locks.get(name).holders().get(0);
    assertThat(holder.mode()).isEqualTo(kind == Theirs.READ ? HoldMode.READ : HoldMode.EXCLUSIVE);
    assertThatThrownBy(() -> locks.forceRelease(holder))
        .isInstanceOf(LockConfigurationException.class);

    theirs.unlock();
    assertThat(hold(locks.get(name)).isValid()).isTrue();
  }

  /** Unwoken, Redisson would sleep for our lease, which is far longer than the test may take. */
  @ParameterizedTest
  @EnumSource
  void ourHolderKeepsThemOutAndWakesThem(Theirs kind) throws Exception {
    Map<String, Lock> ours =
        Map.of(name, locks.get(name), "{r}" + name, locks.readWrite("{r}" + name).readLock());
    for (Map.Entry<String, Lock> each : ours.entrySet()) {
      Lease held = hold(each.getValue());
      RLock theirs = kind.of(client, each.getKey());
      assertThat(theirs.tryLock()).isFalse();
      Future<Void> waiter = theirs.lockAsync(1L);
      awaitSubscriber(each.getKey());
      Thread.sleep(MOMENT.toMillis());
      assertThat(waiter).isNotDone();

      held.close();
      waiter.get(PATIENCE.toSeconds(), SECONDS);
      theirs.unlockAsync(1L).get();
      eventually(() -> assertThat(channelsOf(each.getKey())).isEmpty());
    }
  }

  /**
   * Each release comes just after our waiter's last attempt, so that a waiter which only asked
   * again each second would never take less than most of that second.
   */
  @ParameterizedTest
  @EnumSource
  void theirReleaseWakesOurWaiter(Theirs kind) {
    RLock theirs = kind.of(client, name);
    eventually(
        () -> {
          assertThat(theirs.tryLock(PATIENCE.toSeconds(), SECONDS)).isTrue();
          Future<Lease> waiter = locks.get(name).acquireAsync(PATIENCE);
          awaitSubscriber(name);
          Thread.sleep(100);
          long released = System.nanoTime();
          theirs.unlock();
          waiter.get().close();
          assertThat(Duration.ofNanos(System.nanoTime() - released)).isLessThan(MOMENT);
        });
    eventually(() -> assertThat(channelsOf(name)).isEmpty());
  }

  @ParameterizedTest
  @EnumSource(names = {"LOCK", "WRITE"})
  void bothSidesGetTurnsAndNeverOverlap(Theirs kind) throws Exception {
    AtomicInteger inside = new AtomicInteger();
    AtomicInteger unserved = new AtomicInteger(4);
    List<Future<?>> threads = new ArrayList<>();
    for (var lock :
        List.of(locks.get(name), locks.get(name), kind.of(client, name), kind.of(client, name))) {
      threads.add(
          inBackground(
              () -> {
                // Each keeps up the pressure until the slowest has had its turns.
                for (int turn = 1; unserved.get() > 0; turn++) {
                  lock.lock();
                  try {
                    assertThat(inside.incrementAndGet()).isOne();
                    Thread.sleep(2);
                    inside.decrementAndGet();
                  } finally {
                    lock.unlock();
                  }
                  unserved.addAndGet(turn == 10 ? -1 : 0);
                }
                return null;
              }));
    }
    try {
      for (Future<?> thread : threads) {
        thread.get(PATIENCE.toSeconds(), SECONDS);
      }
    } finally {
      unserved.set(0);
    }
  }
}
