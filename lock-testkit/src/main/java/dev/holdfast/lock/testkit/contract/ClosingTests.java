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
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;

/** What closing a factory does to its waiters and holders. */
interface ClosingTests {
  @ContractTest
  default void failsItsWaitersAndLaterCallsAndSparesOtherClients(Scenario s) throws Exception {
    LockFactory a = s.open();
    LockFactory b = s.open();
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
    // A thread joins the group of the one that starts it, which tells them from other tests'
    // threads.
    ThreadGroup group = new ThreadGroup("one factory");
    FutureTask<LockFactory> opening =
        new FutureTask<>(
            () -> {
              LockFactory locks = s.open();
              awaitLoss(result(locks.get("n", fixed(s.shortLease)).acquireAsync(PATIENCE)));
              return locks;
            });
    Thread opener = new Thread(group, opening);
    opener.start();
    opener.join();
    LockFactory locks = result(opening);
    assertThat(threadsIn(group)).isNotEmpty();

    locks.close();
    eventually(() -> assertThat(threadsIn(group)).isEmpty());
  }

  /** Leaves out the JDK's shared threads, which belong to whoever needed them first. */
  private static List<String> threadsIn(ThreadGroup group) {
    Thread[] threads = new Thread[1_000];
    return Stream.of(threads)
        .limit(group.enumerate(threads))
        .map(Thread::getName)
        .filter(
            name -> !name.matches("(ForkJoinPool.commonPool|CompletableFutureDelayScheduler).*"))
        .toList();
  }

  @ContractTest
  default void letsAHolderFinish(Scenario s) throws Exception {
    LockFactory a = s.open();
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
