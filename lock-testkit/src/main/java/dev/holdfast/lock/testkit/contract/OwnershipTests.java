package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertFree;
import static dev.holdfast.lock.testkit.contract.Checks.assertSoonFree;
import static dev.holdfast.lock.testkit.contract.Checks.closeEach;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.results;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.LockKind;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** One holder at a time, and whose hold it is. */
@SuppressWarnings("LockNotBeforeTry") // Each lock and unlock is a step under test.
interface OwnershipTests {
  @ContractTest
  default void statesItsCapabilities(Scenario s) {
    assertThat(s.open().capabilities()).containsExactlyInAnyOrderElementsOf(s.capabilities());
  }

  @ContractTest
  default void everyInterfaceHoldsAgainstOthersAndFreesOnReturn(
      Scenario s, LockFactory a, LockFactory b) throws Exception {
    s.each(
        Style.ALL,
        style -> {
          String name = style.name();
          style.guard(
              a.get(name),
              lease -> {
                assertThat(lease.isValid()).isTrue();
                assertBusy(b.get(name));
                s.start(() -> assertThat(a.get(name).tryLock()).isFalse()).join();
              });
          assertFree(b.get(name));
        });
  }

  @ContractTest
  default void racingHoldersNeverOverlap(Scenario s) throws Exception {
    Room room = new Room(1);
    s.race(
        (locks, style) -> {
          for (int i = 0; i < 20; i++) {
            style.guard(locks.get("n"), lease -> room.visit());
          }
        });
  }

  @ContractTest
  default void oneNameIsOneResourceInEveryMode(Scenario s, LockFactory a, LockFactory b)
      throws Exception {
    s.eachKind(
        (held, name) -> {
          try (Lease lease = held.of(a, name).acquire(PATIENCE)) {
            for (LockKind asked : s.kinds()) {
              if (held != LockKind.READ || asked != LockKind.READ) {
                assertBusy(asked.of(a, name));
                assertBusy(asked.of(b, name));
              }
            }
          }
          assertSoonFree(s, b.get(name));
        });
  }

  @ContractTest
  default void threadReentersByNameAndTheLastUnlockReleases(Scenario s, LockFactory a)
      throws Exception {
    Lock rival = s.open().get("n");
    a.get("n").lock();
    assertThat(a.get("n").tryLock()).isTrue();
    assertThat(a.get("n").withLock(ZERO, Lease::isValid)).isTrue();
    assertThat(rival.tryLock()).as("re-entry through another factory").isFalse();

    a.get("n").unlock();
    assertThat(a.get("n").isHeldByCurrentThread()).isTrue();
    assertBusy(rival);

    a.get("n").unlock();
    assertThat(a.get("n").isHeldByCurrentThread()).isFalse();
    assertThat(a.get("n").currentLease()).isEmpty();
    assertSoonFree(s, rival);
    assertThatThrownBy(a.get("n")::unlock).isInstanceOf(IllegalMonitorStateException.class);
  }

  @ContractTest
  default void onlyTheOwningThreadUnlocks(Scenario s) throws Exception {
    Lock lock = s.open().get("n");
    Style.LOCK.guard(
        lock,
        lease -> {
          s.start(
                  () -> {
                    assertThat(lock.isHeldByCurrentThread()).isFalse();
                    assertThat(lock.currentLease()).isEmpty();
                    assertThatThrownBy(lock::unlock)
                        .isInstanceOf(IllegalMonitorStateException.class);
                  })
              .join();
          assertThatIllegalStateException().isThrownBy(lease::close);
          assertThat(lock.isHeldByCurrentThread()).isTrue();
          assertBusy(lock);
        });
    assertThatThrownBy(lock::newCondition).isInstanceOf(UnsupportedOperationException.class);
  }

  @ContractTest
  default void leaseBelongsToItsHandle(Scenario s) throws Exception {
    Lock lock = s.open().get("n");
    Lease first = s.hold(lock);
    assertBusy(lock);
    assertThat(lock.tryLock()).isFalse();
    assertThat(lock.isHeldByCurrentThread()).isFalse();
    assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);

    s.start(first::close).join();
    assertThat(first.isValid()).isFalse();

    Lease second = s.hold(lock);
    first.close();
    result(first.closeAsync());
    assertThat(second.isValid()).isTrue();
    assertBusy(lock);
  }

  @ContractTest
  default void twoAsyncAcquiresFromOneThreadTakeTurns(Scenario s) throws Exception {
    Lock lock = s.open().get("n");
    CompletableFuture<Lease> one = lock.acquireAsync(PATIENCE);
    CompletableFuture<Lease> other = lock.acquireAsync(PATIENCE);
    Lease winner = result(one.applyToEither(other, lease -> lease));
    sleep(MOMENT);
    assertThat(Stream.of(one, other).filter(Future::isDone)).hasSize(1);

    winner.close();
    closeEach(results(List.of(one, other)));
    assertFree(lock);
  }

  @ContractTest
  default void withLockPassesOnResultsAndExceptionsAndReleases(Scenario s) throws Exception {
    Lock lock = s.open().get("n");
    String result = lock.withLock(PATIENCE, lease -> "result");
    assertThat(result).isEqualTo("result");

    IOException failure = new IOException("from the work");
    assertThatThrownBy(
            () ->
                lock.withLock(
                    PATIENCE,
                    lease -> {
                      throw failure;
                    }))
        .isSameAs(failure)
        .hasNoSuppressedExceptions();
    assertFree(lock);
  }

  @ContractTest
  default void releaseWorksOnAnInterruptedThread(Scenario s, LockFactory a, LockFactory b)
      throws Exception {
    s.each(
        List.of(Style.LOCK, Style.WITH_LOCK, Style.LEASE),
        style -> {
          style.guard(a.get(style.name()), lease -> Thread.currentThread().interrupt());
          assertThat(Thread.interrupted()).as("still interrupted").isTrue();
          assertFree(b.get(style.name()));
        });
  }
}
