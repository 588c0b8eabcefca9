package dev.holdfast.lock.spring;

import static dev.holdfast.lock.spring.TestApp.LONG;
import static dev.holdfast.lock.spring.TestApp.eventually;
import static dev.holdfast.lock.spring.TestApp.inThread;
import static dev.holdfast.lock.spring.TestApp.pause;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.LockTimeoutException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.core.task.TaskDecorator;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

class FuturesTest {
  static final ThreadLocal<String> USER = new ThreadLocal<>();

  @AutoClose final TestApp app = TestApp.of(Setup.class, Work.class);
  final Work work = app.bean(Work.class);
  final CompletableFuture<String> pending = new CompletableFuture<>();
  final AtomicInteger inside = new AtomicInteger();
  final AtomicInteger mostInside = new AtomicInteger();

  @EnableAsync
  static class Setup {
    @Bean
    ThreadPoolTaskExecutor taskExecutor() {
      ThreadPoolTaskExecutor executor = new ThreadPoolTaskExecutor();
      executor.setCorePoolSize(8);
      executor.setThreadNamePrefix("pool-");
      return executor;
    }

    @Bean
    TaskDecorator carriesTheUser() {
      return task -> {
        String user = USER.get();
        return () -> {
          String before = USER.get();
          USER.set(user);
          task.run();
          USER.set(before);
        };
      };
    }
  }

  static class Work {
    @DistributedLock(key = "#name", waitTime = 20)
    <T> CompletableFuture<T> patient(String name, Callable<CompletableFuture<T>> body)
        throws Exception {
      return body.call();
    }

    @DistributedLock("a")
    CompletionStage<String> now(CompletionStage<String> stage) {
      return stage;
    }

    @DistributedLock(key = "a", onBusy = OnBusy.SKIP)
    CompletableFuture<Optional<String>> maybe() {
      return CompletableFuture.completedFuture(Optional.of("ran"));
    }

    @DistributedLock(key = "a", fallback = "cached")
    CompletableFuture<String> fresh() {
      return CompletableFuture.completedFuture("fresh");
    }

    CompletableFuture<String> cached() {
      return CompletableFuture.completedFuture("cached");
    }

    @Async
    @DistributedLock(key = "a", waitTime = 20)
    void background(Runnable body) {
      body.run();
    }

    @Async
    @DistributedLock(key = "a", waitTime = 20)
    <T> CompletableFuture<T> later(Supplier<CompletableFuture<T>> body) {
      return body.get();
    }

    @DistributedLock("a")
    String nested() {
      return Thread.currentThread().getName();
    }
  }

  void visit() {
    mostInside.accumulateAndGet(inside.incrementAndGet(), Math::max);
    pause(2);
    inside.decrementAndGet();
  }

  @Test
  void theWorkNeverOverlaps() throws Exception {
    CountDownLatch backgrounds = new CountDownLatch(20);
    List<CompletableFuture<Void>> results = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      results.add(work.patient("a", () -> inThread(this::visit)));
      results.add(work.later(() -> inThread(this::visit)));
      work.background(
          () -> {
            visit();
            backgrounds.countDown();
          });
    }
    assertThat(results).allSatisfy(result -> assertThat(result).succeedsWithin(LONG));
    assertThat(backgrounds.await(20, TimeUnit.SECONDS)).isTrue();
    assertThat(mostInside).hasValue(1);
  }

  @Test
  void anAsyncMethodWaitsAndRunsOnItsExecutorAndMayNest() {
    Lease taken = app.occupy("a");
    CompletableFuture<String> thread =
        work.later(() -> CompletableFuture.completedFuture(work.nested()));
    assertThat(thread).isNotDone();
    taken.close();
    assertThat(thread.join()).startsWith("pool-");
  }

  @Test
  void theHoldLastsUntilTheStageEndsAndIsFreeWhenTheResultComes() {
    CompletableFuture<List<String>> heldAtTheEnd =
        work.now(pending).thenApply(value -> app.held()).toCompletableFuture();
    app.awaitHeld("a");
    assertThat(work.now(pending).toCompletableFuture())
        .failsWithin(LONG)
        .withThrowableThat()
        .withCauseInstanceOf(LockTimeoutException.class);
    pending.complete("done");
    assertThat(heldAtTheEnd.join()).isEmpty();
  }

  @Test
  void waitingBlocksNoThreadAndTheDecoratorCarriesTheCallersContext() throws Exception {
    Lease taken = app.occupy("a");
    USER.set("ann");
    CompletableFuture<String> result =
        work.patient(
            "a",
            () ->
                CompletableFuture.completedFuture(USER.get() + " " + CurrentLease.get().isValid()));
    USER.remove();
    assertThat(result).isNotDone();
    taken.close();
    assertThat(result.join()).isEqualTo("ann true");
  }

  @Test
  void everyFailureArrivesInTheFutureAndReleases() throws Exception {
    IOException thrown = new IOException();
    assertThat(
            failureOf(
                work.patient(
                    "a",
                    () -> {
                      throw thrown;
                    })))
        .isSameAs(thrown);
    assertThat(
            failureOf(
                work.patient(
                    "a", () -> CompletableFuture.failedFuture(thrown).thenApply(value -> value))))
        .isSameAs(thrown);
    assertThat(failureOf(work.patient(null, () -> pending)))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(work.patient("a", () -> null).join()).isNull();
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aLossFailsTheResultOrIsSuppressed() throws Exception {
    assertThat(
            failureOf(
                work.patient(
                    "a",
                    () -> {
                      Lease lease = CurrentLease.get();
                      return inThread(() -> app.revoke("a", lease)).thenApply(done -> "late");
                    })))
        .isInstanceOf(LockLostException.class);
    app.awaitHeld();
    Throwable own =
        failureOf(
            work.patient(
                "a",
                () -> {
                  app.revoke("a", CurrentLease.get());
                  throw new IllegalStateException();
                }));
    assertThat(own).isInstanceOf(IllegalStateException.class);
    assertThat(own.getSuppressed()).singleElement().isInstanceOf(LockLostException.class);
  }

  @Test
  void aBusyCallSkipsOrFallsBack() {
    Lease taken = app.occupy("a");
    assertThat(work.maybe().join()).isEmpty();
    assertThat(work.fresh().join()).isEqualTo("cached");
    taken.close();
    assertThat(work.maybe().join()).contains("ran");
  }

  @Test
  void cancellingAWaitWithdrawsIt() throws Exception {
    Lease taken = app.occupy("a");
    AtomicBoolean ran = new AtomicBoolean();
    work.patient("a", () -> CompletableFuture.completedFuture(ran.getAndSet(true))).cancel(false);
    taken.close();
    assertThat(work.patient("a", () -> CompletableFuture.completedFuture("next")).join())
        .isEqualTo("next");
    assertThat(ran).isFalse();
  }

  @Test
  void cancellingTheResultCancelsTheWorkAndReleases() throws Exception {
    CountDownLatch started = new CountDownLatch(1);
    CompletableFuture<String> result =
        work.patient(
            "a",
            () -> {
              started.countDown();
              return pending;
            });
    started.await();
    result.cancel(true);
    app.awaitHeld();
    assertThat(pending).isCancelled();
  }

  @Test
  void aCallersTimeoutLeavesTheLockWithTheWork() throws Exception {
    CountDownLatch started = new CountDownLatch(1);
    CompletableFuture<String> result =
        work.patient(
            "a",
            () -> {
              started.countDown();
              return pending;
            });
    started.await();
    assertThat(failureOf(result.orTimeout(1, TimeUnit.MILLISECONDS)))
        .isInstanceOf(TimeoutException.class);
    pause(50);
    assertThat(app.held()).containsExactly("a");
    pending.complete("late");
    app.awaitHeld();
  }

  @Test
  void cancellationsThatRaceTheGrantLeaveNothingHeld() throws Exception {
    for (int i = 0; i < 300; i++) {
      Lease taken = app.occupy("a");
      CompletableFuture<Object> result = work.patient("a", CompletableFuture::new);
      taken.close();
      LockSupport.parkNanos(i * 500L);
      result.cancel(true);
    }
    app.awaitHeld();
    eventually(() -> app.bean(CallsInFlight.class).count() == 0);
  }

  static Throwable failureOf(CompletableFuture<?> future) {
    return future.handle((value, failure) -> failure).orTimeout(20, TimeUnit.SECONDS).join();
  }
}
