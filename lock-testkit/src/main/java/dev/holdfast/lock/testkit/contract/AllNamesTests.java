package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Checks.acquireEach;
import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertEndsWithin;
import static dev.holdfast.lock.testkit.contract.Checks.assertFree;
import static dev.holdfast.lock.testkit.contract.Checks.assertLost;
import static dev.holdfast.lock.testkit.contract.Checks.assertSoonFree;
import static dev.holdfast.lock.testkit.contract.Checks.awaitLoss;
import static dev.holdfast.lock.testkit.contract.Checks.closeEach;
import static dev.holdfast.lock.testkit.contract.Checks.fixed;
import static dev.holdfast.lock.testkit.contract.Checks.numbered;
import static dev.holdfast.lock.testkit.contract.Checks.settle;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.since;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static java.time.Duration.ZERO;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;

/** Several names, all or none. */
interface AllNamesTests {
  @ContractTest
  default void holdsEveryNameThroughEveryInterface(Scenario s, LockFactory a, LockFactory b)
      throws Exception {
    s.each(
        Style.ALL,
        style -> {
          String x = style + " x";
          String y = style + " y";
          style.guard(
              a.all(List.of(y, x, y)),
              lease -> {
                assertThat(b.all(List.of(x, y)).holders())
                    .extracting(Holder::name)
                    .containsExactlyInAnyOrder(x, y);
                assertBusy(b.get(x));
                assertBusy(b.get(y));
              });
          assertSoonFree(s, b.all(List.of(x, y)));
        });
  }

  @ContractTest
  default void threadReentersTheSameNamesInAnyOrderAndEachAlone(LockFactory locks)
      throws Exception {
    locks.all(List.of("x", "y")).lock();
    assertThat(locks.all(List.of("y", "x")).withLock(ZERO, Lease::isValid)).isTrue();
    assertThat(locks.get("y").withLock(ZERO, Lease::isValid)).isTrue();
    assertBusy(locks.get("y"));

    locks.all(List.of("y", "x")).unlock();
    assertFree(locks.all(List.of("x", "y")));
  }

  @ContractTest
  default void overlappingSetsInAnyOrderNeverDeadlock(Scenario s) throws Exception {
    Map<String, Room> rooms = Map.of("x", new Room(1), "y", new Room(1), "z", new Room(1));
    List<List<String>> sets =
        List.of(
            List.of("x", "y"),
            List.of("y", "x"),
            List.of("z", "y", "x"),
            List.of("z", "x"),
            List.of("y"));
    s.each(
        List.of(s.open(), s.open()),
        locks ->
            s.each(
                sets,
                names -> {
                  for (int i = 0; i < 10; i++) {
                    Style.LOCK.guard(
                        locks.all(names),
                        lease -> names.forEach(name -> requireNonNull(rooms.get(name)).visit()));
                  }
                }));
  }

  @ContractTest
  default void timeoutInterruptAndCancelGiveBackWhatWasTaken(
      Scenario s, LockFactory a, LockFactory b) throws Exception {
    s.hold(b.get("y"));
    Lock all = a.all(List.of("x", "y", "z"));
    Lock rest = b.all(List.of("x", "z"));

    assertThat(all.tryAcquire(MOMENT)).isEmpty();
    assertSoonFree(s, rest);

    Task waiter = s.start(all::lockInterruptibly).blocked();
    settle(a);
    waiter.interrupt();
    assertThatThrownBy(waiter::join).isInstanceOf(InterruptedException.class);
    assertSoonFree(s, rest);

    Future<Lease> request = all.acquireAsync(PATIENCE);
    settle(a);
    assertThat(request.cancel(false)).isTrue();
    assertSoonFree(s, rest);
  }

  @ContractTest
  default void oneDeadlineCoversAllNames(Scenario s) throws Exception {
    List<String> names = numbered(5);
    Lock all = s.open(s.longLease, Scenario.TIMEOUT).all(names);
    List<Lease> held = acquireEach(s.open(), names);
    Task waiter =
        s.start(
            () ->
                assertEndsWithin(
                    Scenario.TIMEOUT,
                    () -> assertThat(all.tryAcquire(Scenario.TIMEOUT)).isEmpty()));
    for (Lease lease : held.subList(0, 4)) {
      sleep(Scenario.TIMEOUT.dividedBy(2));
      lease.close();
    }
    waiter.join();
    closeEach(held);
  }

  @ContractTest
  default void fixedLeaseStartsOnceEveryNameIsHeld(Scenario s, LockFactory a, LockFactory b)
      throws Exception {
    Lease last = s.hold(b.get("y"));
    Future<Lease> request = a.all(List.of("x", "y"), fixed(s.shortLease)).acquireAsync(PATIENCE);
    sleep(s.shortLease.plus(MOMENT));
    long released = System.nanoTime();
    last.close();

    Lease both = result(request);
    try (Lease next = b.get("x").acquire(s.atExpiryOf(s.shortLease))) {
      assertThat(both.isValid()).isFalse();
      assertThat(since(released)).isGreaterThan(s.shortLease.multipliedBy(9).dividedBy(10));
    }
  }

  @ContractTest
  default void losingOneNameLosesTheLease(Scenario s, LockFactory b) throws Exception {
    Lease lease = s.hold(s.open(s.shortLease).all(numbered(3)));
    assertThat(b.forceRelease(b.get("name-1").holders().get(0))).isTrue();

    awaitLoss(lease);
    assertLost(lease::close);
    assertSoonFree(s, b.all(numbered(3)));
  }

  @ContractTest
  default void noNamesAndTooManyAreRefused(LockFactory locks) {
    assertThatIllegalArgumentException().isThrownBy(() -> locks.all(List.of()));
    assertThatIllegalArgumentException().isThrownBy(() -> locks.all(numbered(10_001)));
    assertThat(locks.all(Collections.nCopies(10_001, "n")).isLocked()).isFalse();
  }
}
