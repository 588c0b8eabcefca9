package dev.holdfast.lock.core;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CallbackPoolTest {
  private static final int BACKLOG = 1_000;

  private final CallbackPool pool = new CallbackPool();
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final Semaphore mayEnd = new Semaphore(0);

  @AfterEach
  void endCallbacks() {
    mayEnd.release(BACKLOG);
    pool.close();
  }

  private void queueBacklog() throws InterruptedException {
    for (int i = 0; i < BACKLOG; i++) {
      pool.execute(
          () -> {
            threads.add(Thread.currentThread());
            mayEnd.acquireUninterruptibly();
          });
    }
    NANOSECONDS.sleep(2 * CallbackPool.BEAT);
  }

  private void settle() {
    await()
        .pollInterval(Duration.ofMillis(10))
        .until(() -> mayEnd.availablePermits() == 0 && mayEnd.getQueueLength() >= threads.size());
  }

  @Test
  void growsFastWhileEveryCallbackIsBlocked() throws InterruptedException {
    queueBacklog();
    for (int beat = 0; beat < 12 && threads.size() < 32; beat++) {
      settle();
      pool.resize();
    }
    await().until(() -> threads.size() >= 32);
  }

  @Test
  void aBacklogThatMovesDoesNotGetAThreadForEachCallback() throws InterruptedException {
    queueBacklog();
    for (int beat = 0; beat < 12; beat++) {
      mayEnd.release();
      settle();
      pool.resize();
    }
    assertThat(threads).hasSizeLessThanOrEqualTo(13);
  }

  @Test
  void aCallbackAfterCloseStaysOffTheThreadThatBringsIt() {
    pool.close();
    CompletableFuture<Thread> ranOn = new CompletableFuture<>();
    pool.execute(() -> ranOn.complete(Thread.currentThread()));
    assertThat(ranOn.join()).isNotSameAs(Thread.currentThread());
  }
}
