package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.Direction.BOTH;
import static dev.holdfast.lock.testkit.Direction.REPLIES;
import static dev.holdfast.lock.testkit.contract.Checks.acquireEach;
import static dev.holdfast.lock.testkit.contract.Checks.assertEndsWithin;
import static dev.holdfast.lock.testkit.contract.Checks.closeEach;
import static dev.holdfast.lock.testkit.contract.Checks.numbered;
import static dev.holdfast.lock.testkit.contract.Checks.settle;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.eventually;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.results;
import static dev.holdfast.lock.testkit.contract.Waits.since;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static java.time.Duration.ZERO;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockEvent;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.testkit.FreePorts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Order;

/** Waits while the store cannot be reached. Busy and broken are never confused. */
interface OutageTests {
  @ContractTest
  default void silentStoreFailsEveryCallOnTime(Scenario s) throws Exception {
    Scenario.Remote a = s.openRemote(s.longLease);
    a.network().drop(BOTH);
    assertEveryCallFailsOnTime(s, a.locks());
  }

  @ContractTest
  default void storeThatIsDownFailsEveryCallOnTime(Scenario s) throws Exception {
    Scenario.Remote a = s.openRemote(s.longLease);
    a.network().refuse();
    assertEveryCallFailsOnTime(s, a.locks());
  }

  private static void assertEveryCallFailsOnTime(Scenario s, LockFactory locks) throws Exception {
    List<LockEvent> events = new CopyOnWriteArrayList<>();
    locks.addListener(events::add);
    Lock lock = locks.get("n");
    Duration wait = Duration.ofMillis(500);
    List<ThrowingCallable> calls = new ArrayList<>();
    calls.add(lock::tryLock);
    calls.add(() -> lock.tryLock(wait.toMillis(), MILLISECONDS));
    calls.add(() -> lock.withLock(wait, Lease::isValid));
    calls.add(() -> lock.tryAcquire(ZERO));
    calls.add(() -> result(lock.acquireAsync(wait)));
    calls.add(lock::isLocked);
    calls.add(locks::holders);
    calls.add(() -> locks.runOnce("job", Instant.EPOCH, () -> {}));
    calls.add(() -> result(locks.claimTick("job", Instant.EPOCH)));
    s.kinds().forEach(kind -> calls.add(() -> kind.of(locks, kind.name()).tryAcquire(wait)));

    s.each(calls, call -> assertEndsWithin(Scenario.TIMEOUT, () -> assertUnavailable(call)));
    eventually(
        () -> assertThat(events).extracting(LockEvent::type).containsOnly(LockEvent.Type.FAILED));
  }

  private static void assertUnavailable(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining(FreePorts.HOST);
  }

  @ContractTest
  default void openingFailsWhileTheStoreIsDown(Scenario s) {
    Route route = s.route();
    route.network().refuse();
    assertUnavailable(() -> s.open(route, s.longLease));
  }

  @ContractTest
  @Order(ContractTest.SLOW)
  default void waitThatBeganOnABusyLockEndsUnavailableAfterAnOutage(Scenario s) throws Exception {
    s.hold(s.open().get("n"));
    Scenario.Remote a = s.openRemote(s.longLease);
    Duration wait = Scenario.TIMEOUT.multipliedBy(4);
    Future<Lease> first = a.locks().get("n").acquireAsync(wait);
    Future<Lease> queued = a.locks().get("n").acquireAsync(wait);
    settle(a.locks());

    a.network().drop(BOTH);
    assertEndsWithin(wait, () -> assertUnavailable(() -> result(first)));
    assertUnavailable(() -> result(queued));
  }

  @ContractTest
  @Order(ContractTest.SLOW)
  default void longWaitRidesOutAnOutage(Scenario s) throws Exception {
    Scenario.Remote a = s.openRemote(s.longLease);
    a.network().refuse();
    Task kinds =
        s.start(
            () -> s.eachKind((kind, name) -> kind.of(a.locks(), name).acquire(PATIENCE).close()));
    Task styles =
        s.start(() -> s.each(Style.ALL, style -> style.guard(a.locks().get("n"), lease -> {})));
    sleep(Scenario.TIMEOUT.plus(MOMENT));
    assertThat(List.of(kinds, styles)).noneMatch(Future::isDone);

    a.network().heal();
    results(List.of(kinds, styles));
  }

  @ContractTest
  default void lockGivesUpAfterAnOutageOfOneLease(Scenario s) throws Exception {
    Scenario.Remote a = s.openRemote(s.shortLease);
    a.network().refuse();
    s.each(
        List.of(Style.LOCK, Style.LOCK_INTERRUPTIBLY),
        style -> {
          long start = System.nanoTime();
          assertEndsWithin(
              s.shortLease.plus(Scenario.TIMEOUT),
              () -> assertUnavailable(() -> style.guard(a.locks().get("n"), lease -> {})));
          assertThat(since(start)).isGreaterThan(s.shortLease.dividedBy(2));
        });
  }

  @ContractTest
  default void noWakeUpIsLostWithTheConnection(Scenario s) throws Exception {
    List<String> names = numbered(500);
    List<Lease> held = acquireEach(s.open(), names);
    Scenario.Remote a = s.openRemote(s.longLease);
    List<CompletableFuture<Void>> waiters =
        names.stream()
            .map(name -> a.locks().get(name).acquireAsync(PATIENCE).thenCompose(Lease::closeAsync))
            .toList();
    sleep(MOMENT.multipliedBy(2));

    a.network().drop(REPLIES);
    closeEach(held);
    a.network().cut();
    a.network().heal();
    results(waiters);
    s.assertNothingLeft();
  }
}
