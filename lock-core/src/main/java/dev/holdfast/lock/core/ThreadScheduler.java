package dev.holdfast.lock.core;

import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The real clock, and one thread that rings alarms. Each call sets and cancels several, and each
 * held lock keeps one, so they are in a lock-free map: a {@code ScheduledThreadPoolExecutor} would
 * make all callers share a lock, and take twice the memory. The thread wakes once a beat anyway, so
 * setting a later alarm wakes nobody.
 */
final class ThreadScheduler implements Scheduler {
  private static final Logger log = LoggerFactory.getLogger(ThreadScheduler.class);

  /** The serial number tells apart alarms for the same nanosecond. */
  private final class Due implements Alarm, Comparable<Due> {
    final long time;
    final int serial = serials.incrementAndGet();

    Due(long time) {
      this.time = time;
    }

    @Override
    public void cancel() {
      alarms.remove(this);
    }

    @Override
    public int compareTo(Due other) {
      return time == other.time
          ? Integer.compare(serial, other.serial)
          : Long.compare(time, other.time);
    }
  }

  private final long origin = System.nanoTime();
  private final AtomicInteger serials = new AtomicInteger();
  private final ConcurrentNavigableMap<Due, Runnable> alarms = new ConcurrentSkipListMap<>();
  private final CallbackPool callbacks = new CallbackPool();
  private final Thread timer = daemon("holdfast-timer", this::keepTime);
  private volatile long nextBeat;
  private volatile boolean closed;

  ThreadScheduler() {
    timer.start();
  }

  static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(null, task, name, 0, false);
    thread.setDaemon(true);
    return thread;
  }

  private void keepTime() {
    while (!closed) {
      long now = now();
      if (now >= nextBeat) {
        nextBeat = now + CallbackPool.BEAT;
        ring(callbacks::resize);
      }
      Map.Entry<Due, Runnable> first = alarms.firstEntry();
      if (first != null && first.getKey().time <= now) {
        ring(alarms.remove(first.getKey()));
      } else {
        // A stray interrupt would turn each park into a spin.
        Thread.interrupted();
        LockSupport.parkNanos(
            Math.min(nextBeat, first == null ? nextBeat : first.getKey().time) - now);
      }
    }
  }

  private static void ring(@Nullable Runnable task) {
    try {
      if (task != null) {
        task.run();
      }
    } catch (RuntimeException | Error e) {
      // Every renewal and deadline of the factory depends on this thread going on.
      log.error("A timed step of the lock engine failed", e);
    }
  }

  @Override
  public long now() {
    return System.nanoTime() - origin;
  }

  @Override
  public Alarm after(long delay, Runnable task) {
    Due due = new Due(now() + delay);
    alarms.put(due, task);
    if (closed) {
      ring(alarms.remove(due));
    } else if (due.time < nextBeat) {
      LockSupport.unpark(timer);
    }
    return due;
  }

  @Override
  public void callBack(Runnable task) {
    callbacks.execute(task);
  }

  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(timer);
    alarms.keySet().forEach(due -> ring(alarms.remove(due)));
    callbacks.close();
  }
}
