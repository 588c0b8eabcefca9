package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertFree;
import static dev.holdfast.lock.testkit.contract.Checks.assertLost;
import static dev.holdfast.lock.testkit.contract.Checks.awaitLoss;
import static dev.holdfast.lock.testkit.contract.Checks.fixed;
import static dev.holdfast.lock.testkit.contract.Checks.settle;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.eventually;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static java.time.Duration.ZERO;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockLostException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** What a holder sees once its hold has ended without it. */
@SuppressWarnings("LockNotBeforeTry") // Each lock and unlock is a step under test.
interface LossTests {
  @ContractTest
  default void lateReleaseReportsTheLossAndLeavesTheNextHolderAlone(
      Scenario s, LockFactory a, LockFactory b) throws Exception {
    s.each(
        Style.ALL,
        style -> {
          String name = style.name();
          CompletableFuture<Lease> next = new CompletableFuture<>();
          assertLost(
              () ->
                  style.guard(
                      a.get(name, fixed(s.shortLease)),
                      lease -> next.complete(s.hold(b.get(name)))));

          settle(a);
          assertBusy(a.get(name));
          assertThat(a.get(name).holders()).hasSize(1);
          result(next).close();
        });
  }

  @ContractTest
  default void onLostRunsOnceAndNeverAfterACleanRelease(Scenario s, LockFactory locks)
      throws Exception {
    List<String> calls = new CopyOnWriteArrayList<>();
    Lease released = s.hold(locks.get("released", fixed(s.shortLease)));
    released.onLost(() -> calls.add("released"));
    released.close();
    released.onLost(() -> calls.add("added after the release"));
    Lease lost = s.hold(locks.get("lost", fixed(s.shortLease)));
    lost.onLost(
        () -> {
          throw new IllegalStateException("an action that fails stops no other");
        });
    lost.onLost(() -> calls.add("lost"));

    awaitLoss(lost);
    List<Thread> late = new ArrayList<>();
    lost.onLost(() -> late.add(Thread.currentThread()));
    assertThat(late).containsExactly(Thread.currentThread());

    assertLost(lost::close);
    lost.close();
    sleep(MOMENT);
    eventually(() -> assertThat(calls).containsExactly("lost"));
  }

  @ContractTest
  default void waitersInTheSameClientMoveOnPastAHungHolder(Scenario s, LockFactory locks)
      throws Exception {
    s.eachKind(
        (kind, name) -> {
          Lease hung = s.hold(kind.of(locks, name, fixed(s.shortLease)));
          try (Lease next = locks.get(name).acquire(s.atExpiryOf(s.shortLease))) {
            assertThat(hung.isValid()).isFalse();
            assertLost(hung::close);
            assertBusy(locks.get(name));
          }
        });
  }

  @ContractTest
  default void lossIsSuppressedWhereTheWorkThrew(Scenario s) {
    Lock lock = s.open().get("n", fixed(s.shortLease));
    IOException failure = new IOException("from the work");
    assertThatThrownBy(
            () ->
                lock.withLock(
                    PATIENCE,
                    lease -> {
                      awaitLoss(lease);
                      throw failure;
                    }))
        .isSameAs(failure);
    assertThat(failure.getSuppressed()).singleElement().isInstanceOf(LockLostException.class);
  }

  @ContractTest
  default void nestedCodeGetsNoFreshHoldInPlaceOfALostOne(Scenario s) throws Exception {
    Lock lock = s.open().get("n");
    lock.lock(s.shortLease.toMillis(), MILLISECONDS);
    lock.lock();
    awaitLoss(lock.currentLease().orElseThrow());

    assertLost(lock::lock);
    assertLost(lock::tryLock);
    assertLost(() -> lock.withLock(ZERO, Lease::isValid));
    assertLost(lock::unlock);
    assertLost(lock::lock);
    assertLost(lock::unlock);

    Style.LOCK.guard(lock, lease -> assertThat(lease.isValid()).isTrue());
  }

  @ContractTest
  default void checkingTheHoldInsideWithLockExcusesNothing(Scenario s) throws Exception {
    Lock lock = s.open().get("n", fixed(s.shortLease));
    assertLost(
        () ->
            Style.WITH_LOCK.guard(
                lock,
                lease -> {
                  awaitLoss(lease);
                  assertThat(lock.isHeldByCurrentThread()).isFalse();
                  assertThat(lock.isHeldByCurrentThread()).isFalse();
                  assertLost(lock::lock);
                }));
    assertThat(lock.withLock(PATIENCE, Lease::isValid)).isTrue();
  }

  @ContractTest
  default void pooledThreadThatSkipsUnlockAfterALossCanLockAgain(Scenario s) throws Exception {
    Lock lock = s.open().get("n");
    lock.lock(s.shortLease.toMillis(), MILLISECONDS);
    lock.lock();
    awaitLoss(lock.currentLease().orElseThrow());

    assertThat(lock.isHeldByCurrentThread()).as("in the inner finally").isFalse();
    assertLost(lock::lock);
    assertThat(lock.isHeldByCurrentThread()).as("in the outer finally").isFalse();

    Style.LOCK.guard(lock, lease -> assertThat(lock.isHeldByCurrentThread()).isTrue());
    assertFree(lock);
    s.assertNothingLeft();
  }
}
