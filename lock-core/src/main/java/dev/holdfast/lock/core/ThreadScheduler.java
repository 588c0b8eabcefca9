package dev.holdfast.lock.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One timer thread, and as few callback threads as keep up. Callbacks may block on each other, so a
 * fixed pool could deadlock, while a thread for each would start thousands for a burst of grants.
 * The pool therefore doubles whenever a callback has been queued for a whole beat.
 */
final class ThreadScheduler implements Scheduler {
  private static final Logger log = LoggerFactory.getLogger(ThreadScheduler.class);
  private static final long BEAT_MILLIS = 25;

  private final long origin = System.nanoTime();
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(
          1, daemon("holdfast-timer"), new ThreadPoolExecutor.DiscardPolicy());

  // The maximum only leaves room for sizePool to raise the core size.
  @SuppressWarnings("ErroneousThreadPoolConstructorChecker")
  private final ThreadPoolExecutor callbacks =
      new ThreadPoolExecutor(
          1,
          Integer.MAX_VALUE,
          1,
          SECONDS,
          new LinkedBlockingQueue<>(),
          daemon("holdfast-callback"),
          (task, pool) -> task.run());

  private final Future<?> beat;
  private volatile boolean closed;

  ThreadScheduler() {
    timer.setRemoveOnCancelPolicy(true);
    // The beat also stays first in the timer's queue, so that setting an alarm wakes no thread.
    beat = timer.scheduleWithFixedDelay(this::sizePool, BEAT_MILLIS, BEAT_MILLIS, MILLISECONDS);
  }

  private static ThreadFactory daemon(String name) {
    return task -> {
      Thread thread = new Thread(null, task, name, 0, false);
      thread.setDaemon(true);
      return thread;
    };
  }

  private void sizePool() {
    Runnable first = callbacks.getQueue().peek();
    int size = callbacks.getCorePoolSize();
    if (first == null && size > 1) {
      callbacks.setCorePoolSize(Math.min(size, callbacks.getActiveCount() + 1));
    } else if (first instanceof Callback callback
        && now() - callback.queuedAt > MILLISECONDS.toNanos(BEAT_MILLIS)) {
      callbacks.setCorePoolSize(Math.max(size, 2 * callbacks.getActiveCount()));
    }
  }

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

  @Override
  public long now() {
    return System.nanoTime() - origin;
  }

  @Override
  public Alarm after(long delay, Runnable task) {
    Future<?> scheduled = timer.schedule(task, delay, NANOSECONDS);
    if (closed && scheduled.cancel(false)) {
      task.run();
    }
    return () -> scheduled.cancel(false);
  }

  @Override
  public void callBack(Runnable task) {
    callbacks.execute(new Callback(now(), task));
  }

  @Override
  public void close() {
    closed = true;
    beat.cancel(false);
    List.copyOf(timer.getQueue()).forEach(Runnable::run);
    // With no beat left to grow the pool, one blocked callback must not strand those behind it.
    callbacks.setCorePoolSize(
        callbacks.getPoolSize() + Math.min(callbacks.getQueue().size(), 16) + 1);
    callbacks.shutdown();
    timer.shutdown();
  }
}
