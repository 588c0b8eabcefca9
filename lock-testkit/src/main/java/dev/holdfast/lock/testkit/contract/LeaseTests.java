package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Checks.acquireEach;
import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertLost;
import static dev.holdfast.lock.testkit.contract.Checks.assertSoonFree;
import static dev.holdfast.lock.testkit.contract.Checks.awaitLoss;
import static dev.holdfast.lock.testkit.contract.Checks.closeEach;
import static dev.holdfast.lock.testkit.contract.Checks.fixed;
import static dev.holdfast.lock.testkit.contract.Checks.numbered;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.since;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.testkit.LockKind;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Order;

/** How long a hold lasts. */
@SuppressWarnings("LockNotBeforeTry") // Each lock and unlock is a step under test.
interface LeaseTests {
  @ContractTest
  @Order(ContractTest.SLOW)
  default void holdsOfEveryKindAndOnManyNamesAreRenewed(Scenario s) throws Exception {
    LockFactory a = s.open(s.shortLease);
    LockFactory b = s.open();
    List<Lease> leases = acquireEach(a, numbered(200));
    for (LockKind kind : s.kinds()) {
      leases.add(s.hold(kind.of(a, kind.name())));
    }
    s.each(
        Style.ALL,
        style ->
            style.guard(
                a.get("style " + style),
                lease -> {
                  sleep(s.shortLease.multipliedBy(5));
                  assertBusy(b.get("style " + style));
                }));

    s.eachKind((kind, name) -> assertBusy(b.get(name)));
    assertThat(leases).allMatch(Lease::isValid);
    assertThat(b.holders()).extracting(Holder::name).containsAll(numbered(200));
    closeEach(leases);
  }

  @ContractTest
  default void fixedLeaseEndsAtItsTimeAndIsInvalidBeforeTheNextGrant(
      Scenario s, LockFactory a, LockFactory b) throws Exception {
    s.eachKind(
        (kind, name) -> {
          long asked = System.nanoTime();
          Lease first = s.hold(kind.of(a, name, fixed(s.shortLease)));
          try (Lease next = b.get(name).acquire(s.atExpiryOf(s.shortLease))) {
            assertThat(first.isValid()).isFalse();
            assertThat(since(asked)).isGreaterThan(s.shortLease.multipliedBy(9).dividedBy(10));
          }
          assertLost(first::close);
        });
  }

  @ContractTest
  @Order(ContractTest.SLOW)
  default void fixedLeaseMayBeLongerThanTheFactorysLease(Scenario s) throws Exception {
    Lock rival = s.open().get("n");
    Lock lock = s.open(s.shortLease).get("n");
    lock.lock(s.shortLease.multipliedBy(3).toMillis(), MILLISECONDS);
    sleep(s.shortLease.multipliedBy(3).dividedBy(2));
    assertThat(lock.isHeldByCurrentThread()).isTrue();
    assertBusy(rival);

    rival.acquire(s.atExpiryOf(s.shortLease.multipliedBy(3).dividedBy(2))).close();
    assertLost(lock::unlock);
  }

  @ContractTest
  default void reentryKeepsTheFirstLease(Scenario s, LockFactory locks) throws Exception {
    Lock renewed = locks.get("renewed");
    renewed.lock(-1, SECONDS);
    renewed.lock(10, MILLISECONDS);
    Lock limited = locks.get("limited");
    assertThat(limited.tryLock(PATIENCE.toMillis(), s.shortLease.toMillis(), MILLISECONDS))
        .isTrue();
    limited.lock();

    awaitLoss(limited.currentLease().orElseThrow());
    assertThat(renewed.isHeldByCurrentThread()).isTrue();
    renewed.unlock();
    renewed.unlock();
  }

  @ContractTest
  default void fixedLeaseUnderTenMillisecondsIsRefused(Scenario s) {
    Lock lock = s.open().get("n");
    assertThatIllegalArgumentException().isThrownBy(() -> lock.lock(0, SECONDS));
    assertThatIllegalArgumentException().isThrownBy(() -> lock.tryLock(1, 9, MILLISECONDS));
    assertThat(lock.isLocked()).isFalse();
  }

  @ContractTest
  default void nextHolderInTheSameClientGetsItsFullLease(Scenario s) throws Exception {
    Duration lease = s.shortLease.multipliedBy(2);
    Lock rival = s.open().get("n");
    Lock lock = s.open().get("n", fixed(lease));
    Lease first = s.hold(lock);
    Future<Lease> waiter = lock.acquireAsync(PATIENCE);
    sleep(lease.dividedBy(3));
    long released = System.nanoTime();
    first.close();

    Lease second = result(waiter);
    try (Lease third = rival.acquire(s.atExpiryOf(lease))) {
      assertThat(second.isValid()).isFalse();
      assertThat(since(released)).isGreaterThan(lease.multipliedBy(9).dividedBy(10));
    }
  }

  @ContractTest
  default void holdThatIsHandedOnAtOnceKeepsItsOwnTerms(Scenario s) throws Exception {
    LockFactory locks = s.open(s.shortLease);
    Lock rival = s.open().get("to renewed");
    LockOptions limited = fixed(s.shortLease);
    Lease renewed = handOn(s, locks.get("to renewed", limited), locks.get("to renewed"));
    awaitLoss(handOn(s, locks.get("to fixed"), locks.get("to fixed", limited)));

    sleep(s.shortLease.dividedBy(2));
    assertBusy(rival);
    renewed.close();
  }

  /** Returns a hold that directly follows the briefest of holds in the same client. */
  private static Lease handOn(Scenario s, Lock from, Lock to) throws Exception {
    Lease blocker = s.hold(from);
    sleep(MOMENT);
    Future<Void> brief = from.acquireAsync(PATIENCE).thenAccept(Lease::close);
    Future<Lease> next = to.acquireAsync(PATIENCE);
    blocker.close();
    result(brief);
    return result(next);
  }

  @ContractTest
  default void threadThatDiedHoldingFreesTheLockWithinTwoLeases(Scenario s) throws Exception {
    LockFactory a = s.open(s.shortLease);
    LockFactory b = s.open();
    s.eachKind(
        (kind, name) -> {
          if (kind.of(a, name) instanceof Lock lock) {
            s.start(lock::lock).join();
            b.get(name).acquire(s.atExpiryOf(s.shortLease.multipliedBy(2))).close();
            assertSoonFree(s, a.get(name));
          }
        });
  }

  @ContractTest
  default void leaseOutlivesTheThreadThatTookIt(Scenario s) throws Exception {
    Lock lock = s.open(s.shortLease).get("n");
    CompletableFuture<Lease> taken = new CompletableFuture<>();
    s.start(() -> taken.complete(lock.acquire(PATIENCE))).join();
    sleep(s.shortLease.multipliedBy(2).plus(MOMENT));
    assertThat(result(taken).isValid()).isTrue();
    result(taken).close();
  }
}
