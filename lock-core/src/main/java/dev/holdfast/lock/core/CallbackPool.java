package dev.holdfast.lock.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.core.spi.Daemons;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs users' callbacks on as few threads as keep up. Callbacks may block on each other, so a fixed
 * pool could deadlock, while a thread for each would start thousands for a burst of grants. Once a
 * callback has been queued for a whole {@link #BEAT}, the pool therefore gains a thread each beat,
 * and doubles if no callback has ended since it last grew.
 */
final class CallbackPool {
  static final long BEAT = MILLISECONDS.toNanos(25);

  private static final Logger log = LoggerFactory.getLogger(CallbackPool.class);
  private static final ThreadFactory THREADS = Daemons.named("holdfast-callback");
  private static final int MOST_THREADS_ADDED_AT_CLOSE = 16;

  private record Callback(long queuedAt, Runnable task) implements Runnable {
    @Override
    public void run() {
      try {
        task.run();
      } catch (RuntimeException e) {
        log.error("A lock callback threw", e);
      }
    }
  }

  // The maximum only leaves room to raise the core size.
  @SuppressWarnings("ErroneousThreadPoolConstructorChecker")
  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          1,
          Integer.MAX_VALUE,
          1,
          SECONDS,
          new LinkedBlockingQueue<>(),
          THREADS,
          (task, closed) -> THREADS.newThread(task).start());

  private long endedAtLastGrowth;

  void execute(Runnable task) {
    pool.execute(new Callback(System.nanoTime(), task));
  }

  /** Called once a beat. */
  void resize() {
    Runnable first = pool.getQueue().peek();
    int size = pool.getCorePoolSize();
    if (first == null && size > 1) {
      pool.setCorePoolSize(Math.min(size, pool.getActiveCount() + 1));
    } else if (first instanceof Callback callback && System.nanoTime() - callback.queuedAt > BEAT) {
      int active = pool.getActiveCount();
      long ended = pool.getCompletedTaskCount();
      pool.setCorePoolSize(Math.max(size, ended == endedAtLastGrowth ? 2 * active : active + 1));
      endedAtLastGrowth = ended;
    }
  }

  /** Lets the queued callbacks finish. Later ones, which are few, each get a thread. */
  void close() {
    // With no beat left to grow the pool, one blocked callback must not strand those behind it.
    int more = Math.min(pool.getQueue().size() + 1, MOST_THREADS_ADDED_AT_CLOSE);
    pool.setCorePoolSize(pool.getPoolSize() + more);
    pool.shutdown();
  }
}
