package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.Capability.FAIR;
import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertEndsWithin;
import static dev.holdfast.lock.testkit.contract.Checks.settle;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.results;
import static dev.holdfast.lock.testkit.contract.Waits.since;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Order;

/** Strict arrival order across clients. */
interface FairTests {
  @ContractTest(needs = FAIR)
  @Order(ContractTest.SLOW)
  default void waitersKeepTheirOrderThroughAHoldOfTenLeases(Scenario s) throws Exception {
    LockFactory a = s.open(s.shortLease);
    Lease held = s.hold(fair(a));
    long start = System.nanoTime();
    LockFactory b = s.open(s.shortLease);
    List<LockFactory> arrivals = List.of(b, a, a, b, b, a);
    List<Style> entered = new CopyOnWriteArrayList<>();
    List<Task> waiters = new ArrayList<>();
    for (Style style : Style.ALL) {
      LockFactory locks = arrivals.get(waiters.size());
      waiters.add(s.start(() -> style.guard(fair(locks), lease -> entered.add(style))).blocked());
      settle(locks);
    }
    sleep(s.shortLease.multipliedBy(10).minus(since(start)));

    held.close();
    results(waiters);
    assertThat(entered).isEqualTo(Style.ALL);
  }

  @ContractTest(needs = FAIR)
  default void holderThatAsksAgainGoesToTheBack(Scenario s) throws Exception {
    Lock a = fair(s.open());
    Lease held = s.hold(a);
    LockFactory b = s.open();
    Future<Lease> waiter = fair(b).acquireAsync(PATIENCE);
    settle(b);

    held.close();
    assertBusy(a);
    Future<Lease> again = a.acquireAsync(PATIENCE);
    try (Lease turn = result(waiter)) {
      assertThat(again).isNotDone();
    }
    result(again).close();
  }

  @ContractTest(needs = FAIR)
  default void waitersThatGiveUpLeaveTheQueue(Scenario s, LockFactory a) throws Exception {
    Lease held = s.hold(fair(a));
    LockFactory b = s.open();
    Future<Lease> cancelled = fair(b).acquireAsync(PATIENCE);
    Task interrupted = s.start(fair(b)::lockInterruptibly).blocked();
    assertThat(fair(b).tryAcquire(MOMENT)).isEmpty();
    Future<Lease> patient = fair(a).acquireAsync(PATIENCE);
    settle(a);

    assertThat(cancelled.cancel(false)).isTrue();
    interrupted.interrupt();
    assertThatThrownBy(interrupted::join).isInstanceOf(InterruptedException.class);
    held.close();
    assertEndsWithin(Duration.ofSeconds(1), () -> result(patient).close());
    s.assertNothingLeft();
  }

  private static Lock fair(LockFactory locks) {
    return locks.get("n", LockOptions.defaults().withFair(true));
  }
}
