package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Checks.assertEndsWithin;
import static dev.holdfast.lock.testkit.contract.Checks.assertSoonFree;
import static dev.holdfast.lock.testkit.contract.Checks.assertTimesOut;
import static dev.holdfast.lock.testkit.contract.Checks.settle;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.results;
import static dev.holdfast.lock.testkit.contract.Waits.since;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/** How waits end while the store works. */
interface WaitingTests {
  @ContractTest
  default void waitForABusyLockRunsOutOnTimeThroughEveryInterface(Scenario s) throws Exception {
    s.hold(s.open().get("n"));
    Lock lock = s.open(s.longLease, Scenario.TIMEOUT).get("n");
    Duration wait = Duration.ofSeconds(1);
    List<Task.Work> calls =
        List.of(
            () -> assertThat(lock.tryLock(wait.toMillis(), MILLISECONDS)).isFalse(),
            () -> assertThat(lock.tryLock(wait.toSeconds(), 5, SECONDS)).isFalse(),
            () -> assertThat(lock.tryAcquire(wait)).isEmpty(),
            () -> assertTimesOut(() -> lock.acquire(wait)),
            () -> assertTimesOut(() -> result(lock.acquireAsync(wait))),
            () -> assertTimesOut(() -> lock.withLock(wait, Lease::isValid)));
    s.each(
        calls,
        call -> {
          long start = System.nanoTime();
          assertEndsWithin(Scenario.TIMEOUT, call);
          assertThat(since(start)).isGreaterThanOrEqualTo(wait);
        });
  }

  @ContractTest
  default void waitsFromNegativeToEndlessWork(Scenario s) throws Exception {
    Lock lock = s.open().get("n");
    assertThat(lock.tryLock(Long.MIN_VALUE, DAYS)).isTrue();
    assertThat(lock.tryAcquire(Duration.ofSeconds(Long.MIN_VALUE))).isEmpty();

    Task endless = s.start(() -> lock.acquire(ChronoUnit.FOREVER.getDuration()).close());
    Task longest =
        s.start(
            () -> {
              assertThat(lock.tryLock(Long.MAX_VALUE, DAYS)).isTrue();
              lock.unlock();
            });
    sleep(MOMENT);
    lock.unlock();
    results(List.of(endless, longest));
  }

  @ContractTest
  default void releaseLetsAWaiterOfAnyKindIn(Scenario s, LockFactory a, LockFactory b)
      throws Exception {
    s.eachKind(
        (kind, name) -> {
          Lease held = s.hold(a.get(name));
          Future<Lease> waiter = kind.of(b, name).acquireAsync(PATIENCE);
          settle(b);
          assertThat(waiter).isNotDone();

          held.close();
          assertEndsWithin(Duration.ofSeconds(1), () -> result(waiter).close());
        });
  }

  @ContractTest
  default void interruptEndsAWaitAndLeavesNothing(Scenario s, LockFactory a, LockFactory b)
      throws Exception {
    s.each(
        List.of(Style.LOCK_INTERRUPTIBLY, Style.TRY_LOCK, Style.WITH_LOCK, Style.LEASE),
        style -> {
          Lock lock = b.get(style.name());
          Lease held = s.hold(a.get(style.name()));
          Task waiter = s.start(() -> style.guard(lock, lease -> {})).blocked();
          waiter.interrupt();
          assertThatThrownBy(waiter::join).isInstanceOf(InterruptedException.class);
          held.close();
          assertSoonFree(s, a.get(style.name()));

          Thread.currentThread().interrupt();
          assertThatThrownBy(() -> style.guard(lock, lease -> {}))
              .as("interrupted on entry")
              .isInstanceOf(InterruptedException.class);
        });
    s.assertNothingLeft();
  }

  @ContractTest
  default void lockWaitsThroughAnInterruptAndKeepsIt(Scenario s) throws Exception {
    Lock lock = s.open().get("n");
    Lease held = s.hold(lock);
    Task waiter =
        s.start(() -> Style.LOCK.guard(lock, lease -> assertThat(Thread.interrupted()).isTrue()))
            .blocked();
    waiter.interrupt();
    sleep(MOMENT);
    assertThat(waiter).isNotDone();

    held.close();
    waiter.join();
  }

  @ContractTest
  default void cancelAndOrTimeoutWithdrawARequest(Scenario s, LockFactory a, LockFactory b)
      throws Exception {
    s.eachKind(
        (kind, name) -> {
          Lease held = s.hold(a.get(name));
          Future<Lease> cancelled = kind.of(b, name).acquireAsync(PATIENCE);
          Future<Lease> timed =
              kind.of(b, name).acquireAsync(PATIENCE).orTimeout(MOMENT.toMillis(), MILLISECONDS);
          assertThatThrownBy(() -> result(timed)).isInstanceOf(TimeoutException.class);
          assertThat(cancelled.cancel(false)).isTrue();

          held.close();
          settle(b);
          assertSoonFree(s, a.get(name));
        });
    s.assertNothingLeft();
  }

  @ContractTest
  default void cancelThatRacesTheGrantLeavesNothingHeld(Scenario s, LockFactory a)
      throws Exception {
    s.eachKind(
        (kind, name) -> {
          Random random = new Random(kind.name().hashCode());
          for (int i = 0; i < 50; i++) {
            Future<Lease> request = kind.of(a, name).acquireAsync(PATIENCE);
            LockSupport.parkNanos(random.nextInt(2_000_000));
            if (!request.cancel(false)) {
              result(request).close();
            }
          }
          assertSoonFree(s, a.get(name));
        });
    s.assertNothingLeft();
  }
}
