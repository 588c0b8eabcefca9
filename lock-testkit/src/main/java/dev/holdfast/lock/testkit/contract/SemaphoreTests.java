package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.Capability.SEMAPHORE;
import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertFree;
import static dev.holdfast.lock.testkit.contract.Checks.fixed;
import static dev.holdfast.lock.testkit.contract.Checks.numbered;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.Semaphore;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;

/** A fixed number of holders at once. */
interface SemaphoreTests {
  @ContractTest(needs = SEMAPHORE)
  default void grantsExactlyItsPermits(Scenario s) throws Exception {
    Semaphore a = s.open().semaphore("n", 3);
    Semaphore b = s.open().semaphore("n", 3);
    s.hold(a);
    Lease middle = s.hold(b);
    s.hold(a);
    assertBusy(a);
    assertBusy(b);
    assertThat(b.holders())
        .extracting(Holder::mode)
        .isEqualTo(Collections.nCopies(3, HoldMode.PERMIT));
    assertThatThrownBy(middle::fencingToken).isInstanceOf(UnsupportedOperationException.class);

    Future<Lease> waiter = a.acquireAsync(PATIENCE);
    middle.close();
    middle.close();
    try (Lease permit = result(waiter)) {
      assertBusy(b);
    }
  }

  @ContractTest(needs = SEMAPHORE)
  default void racingHoldersNeverExceedThePermits(Scenario s) throws Exception {
    Room room = new Room(3);
    s.each(
        List.of(s.open(), s.open()),
        locks ->
            s.each(
                numbered(5),
                thread -> {
                  for (int i = 0; i < 15; i++) {
                    try (Lease permit = locks.semaphore("n", 3).acquire(PATIENCE)) {
                      room.visit();
                    }
                  }
                }));
  }

  @ContractTest(needs = SEMAPHORE)
  default void eachPermitHasItsOwnExpiry(Scenario s) throws Exception {
    LockFactory a = s.open();
    Lease renewed = s.hold(a.semaphore("n", 2));
    Semaphore b = s.open().semaphore("n", 2);
    Lease brief = s.hold(a.semaphore("n", 2, fixed(s.shortLease)));
    try (Lease next = b.acquire(s.atExpiryOf(s.shortLease))) {
      assertThat(brief.isValid()).isFalse();
      assertThat(renewed.isValid()).isTrue();
      assertBusy(b);
    }
  }

  @ContractTest(needs = SEMAPHORE)
  default void anotherCountIsAnErrorWhileTheNameIsInUse(Scenario s) throws Exception {
    LockFactory a = s.open();
    Lease permit = s.hold(a.semaphore("n", 17));
    LockFactory b = s.open();
    for (LockFactory locks : List.of(a, b)) {
      assertThatThrownBy(() -> locks.semaphore("n", 23).acquire(PATIENCE))
          .isInstanceOf(LockConfigurationException.class)
          .hasMessageContainingAll("17", "23");
    }
    permit.close();
    s.assertNothingLeft();
    assertFree(b.semaphore("n", 23));
    assertThatIllegalArgumentException().isThrownBy(() -> a.semaphore("n", 0));
  }
}
