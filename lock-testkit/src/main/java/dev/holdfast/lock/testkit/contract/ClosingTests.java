package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertEndsWithin;
import static dev.holdfast.lock.testkit.contract.Checks.assertFree;
import static dev.holdfast.lock.testkit.contract.Checks.assertLost;
import static dev.holdfast.lock.testkit.contract.Checks.assertSoonFree;
import static dev.holdfast.lock.testkit.contract.Checks.awaitLoss;
import static dev.holdfast.lock.testkit.contract.Checks.fixed;
import static dev.holdfast.lock.testkit.contract.Checks.settle;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.eventually;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.testkit.LockKind;
import dev.holdfast.lock.testkit.ThreadCensus;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Order;

/** What closing a factory does to its waiters and holders. */
interface ClosingTests {
  @ContractTest
  default void failsItsWaitersAndLaterCallsAndSparesOtherClients(
      Scenario s, LockFactory a, LockFactory b) throws Exception {
    Lease others = s.hold(b.get("n"));
    Lock lock = a.get("n");
    List<Future<?>> waiters = new ArrayList<>();
    Style.ALL.forEach(
        style -> waiters.add(s.start(() -> style.guard(lock, lease -> {})).blocked()));
    s.kinds().forEach(kind -> waiters.add(kind.of(a, "n").acquireAsync(PATIENCE)));
    settle(a);

    a.close();
    a.close();
    for (Future<?> waiter : waiters) {
      assertThatThrownBy(() -> result(waiter)).isInstanceOf(LockUnavailableException.class);
    }
    for (Style style : Style.ALL) {
      assertThatIllegalStateException().isThrownBy(() -> style.guard(lock, lease -> {}));
    }
    assertThatIllegalStateException().isThrownBy(a::holders);
    assertThatIllegalStateException().isThrownBy(() -> a.runOnce("job", Instant.EPOCH, () -> {}));

    others.close();
    assertSoonFree(s, b.get("n"));
  }

  @ContractTest
  default void stopsItsThreads(Scenario s) throws Exception {
    ThreadCensus census = new ThreadCensus();
    LockFactory locks =
        census.watch(
            () -> {
              LockFactory opened = s.open();
              awaitLoss(result(opened.get("n", fixed(s.shortLease)).acquireAsync(PATIENCE)));
              return opened;
            });
    assertThat(census.threads()).isNotEmpty();

    locks.close();
    eventually(() -> assertThat(census.threads()).isEmpty());
  }

  @ContractTest
  default void letsAHolderFinish(Scenario s, LockFactory a) throws Exception {
    Lock rival = s.open().get("n");
    Lease lease = s.hold(a.get("n"));
    Task closing = s.start(a::close).blocked();
    sleep(MOMENT);
    assertThat(closing).isNotDone();
    assertThat(lease.isValid()).isTrue();

    lease.close();
    assertFree(rival);
    closing.join();
  }

  @ContractTest
  @Order(ContractTest.SLOW)
  default void marksUnfinishedHoldsLostAndLeavesThemToExpire(Scenario s) throws Exception {
    Duration lease = s.shortLease.multipliedBy(2);
    LockFactory a = s.open(lease, Scenario.TIMEOUT);
    LockFactory b = s.open();
    List<Lease> unfinished = new ArrayList<>();
    for (LockKind kind : s.kinds()) {
      unfinished.add(s.hold(kind.of(a, kind.name())));
    }
    Task closing = s.start(a::close);
    for (Lease hold : unfinished) {
      assertEndsWithin(Scenario.TIMEOUT, () -> awaitLoss(hold));
    }

    s.eachKind(
        (kind, name) -> {
          assertBusy(b.get(name));
          b.get(name).acquire(s.atExpiryOf(lease)).close();
        });
    closing.join();
    unfinished.forEach(hold -> assertLost(hold::close));
  }
}
