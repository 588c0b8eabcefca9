package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Checks.fixed;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.eventually;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.results;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.condition.EnabledForJreRange;

/** Which threads wait, and which run the application's callbacks. */
interface ThreadTests {
  /** More than the 256 carriers that the JDK will make to get round pinned threads. */
  int CROWD = 1_000;

  @ContractTest
  default void oneThreadCanStartACrowdOfWaits(Scenario s) throws Exception {
    Lock lock = s.open().get("n");
    Lease held = s.hold(s.open().get("n"));
    Room room = new Room(1);
    List<Future<Void>> turns = new ArrayList<>();
    int threadsBefore = Thread.activeCount();
    for (int i = 0; i < 2 * CROWD; i++) {
      turns.add(
          lock.acquireAsync(PATIENCE)
              .thenCompose(
                  lease -> {
                    room.visit();
                    return lease.closeAsync();
                  }));
    }
    assertThat(Thread.activeCount() - threadsBefore)
        .as("new threads, those of other tests included")
        .isLessThan(CROWD);
    assertThat(turns).noneMatch(Future::isDone);

    held.close();
    results(turns);
  }

  @ContractTest
  @EnabledForJreRange(minVersion = 21, disabledReason = "Virtual threads came with Java 21")
  default void waitingVirtualThreadsPinNoCarrier(Scenario s) throws Exception {
    ExecutorService virtual =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    Lock lock = s.open().get("n");
    Lease held = s.hold(s.open().get("n"));
    CountDownLatch started = new CountDownLatch(CROWD);
    List<Future<Boolean>> turns = new ArrayList<>();
    for (int i = 0; i < CROWD; i++) {
      Style style = Style.ALL.get(i % Style.ALL.size());
      turns.add(
          virtual.submit(
              () -> {
                started.countDown();
                style.guard(lock, lease -> {});
                return true;
              }));
    }
    assertThat(started.await(PATIENCE.toSeconds(), SECONDS))
        .as("every thread got a carrier")
        .isTrue();

    result(virtual.submit(held::close));
    results(turns);
  }

  /** A callback on an I/O thread would wait for a reply that only its own thread can read. */
  @ContractTest
  default void callbacksMayBlockOnTheStoreAndStopNoRenewal(Scenario s) throws Exception {
    LockFactory locks = s.open(s.shortLease);
    Lease renewed = s.hold(locks.get("renewed"));
    Lease blocker = s.hold(s.open().get("granted"));
    CompletableFuture<Boolean> unblock = new CompletableFuture<>();
    List<Boolean> answers = new CopyOnWriteArrayList<>();
    Runnable callback =
        () -> {
          answers.add(locks.get("renewed").isLocked());
          unblock.join();
        };

    // A stage added to a finished future runs on the caller, so each gets a caller that may block.
    Future<Void> granted =
        locks
            .get("granted")
            .acquireAsync(PATIENCE)
            .thenAccept(
                lease -> {
                  callback.run();
                  lease.close();
                });
    List<Task> others =
        List.of(
            s.start(
                () ->
                    result(
                        locks
                            .get("renewed")
                            .acquireAsync(MOMENT)
                            .exceptionally(
                                timeout -> {
                                  callback.run();
                                  return renewed;
                                }))),
            s.start(() -> result(s.hold(locks.get("closed")).closeAsync().thenRun(callback))),
            s.start(() -> result(locks.claimTick("job", Instant.EPOCH).thenRun(callback))),
            s.start(() -> s.hold(locks.get("lost", fixed(s.shortLease))).onLost(callback)));
    Task release = s.start(blocker::close);
    try {
      eventually(() -> assertThat(answers).hasSize(5).containsOnly(true));
      sleep(s.shortLease);
      assertThat(renewed.isValid()).isTrue();
    } finally {
      unblock.complete(true);
    }
    result(granted);
    results(others);
    release.join();
  }
}
