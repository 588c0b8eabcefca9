package dev.holdfast.lock.core;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ThreadSchedulerTest {
  private final ThreadScheduler scheduler = new ThreadScheduler();

  @AfterEach
  void close() {
    scheduler.close();
  }

  @Test
  void callbacksThatWaitForEachOtherAllRun() throws InterruptedException {
    CountDownLatch running = new CountDownLatch(50);
    CompletableFuture<Void> allRunning = new CompletableFuture<>();
    for (int i = 0; i < 50; i++) {
      scheduler.callBack(
          () -> {
            running.countDown();
            allRunning.join();
          });
    }
    assertThat(running.await(30, SECONDS)).isTrue();
    allRunning.complete(null);
  }

  @Test
  void ringsEveryAlarmOfACrowdOnceButNoneThatWasCancelled() throws InterruptedException {
    int count = 20_000;
    AtomicInteger rung = new AtomicInteger();
    AtomicInteger wronglyRung = new AtomicInteger();
    CountDownLatch all = new CountDownLatch(count);
    Scheduler.Alarm sortedByThen = scheduler.after(Scheduler.FOREVER, wronglyRung::incrementAndGet);

    for (int i = 0; i < count; i++) {
      scheduler.after(Scheduler.FOREVER, wronglyRung::incrementAndGet).cancel();
      scheduler.after(
          i * 3_000L,
          () -> {
            rung.incrementAndGet();
            all.countDown();
          });
    }

    assertThat(all.await(30, SECONDS)).isTrue();
    sortedByThen.cancel();
    scheduler.close();
    assertThat(rung).hasValue(count);
    assertThat(wronglyRung).hasValue(0);
  }

  @Test
  void closingRingsEveryAlarmSoThatNobodyWaitsForOne() {
    AtomicInteger rung = new AtomicInteger();
    scheduler.after(Scheduler.FOREVER, rung::incrementAndGet);
    scheduler.close();
    scheduler.after(Scheduler.FOREVER, rung::incrementAndGet);
    assertThat(rung).hasValue(2);
  }
}
