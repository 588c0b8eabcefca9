package dev.holdfast.lock.core;

import dev.holdfast.lock.core.spi.Daemons;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The real clock, and one thread that rings alarms. Each call sets several and cancels them within
 * moments, and each held lock keeps one. So new alarms just join a queue, and the thread, which
 * wakes once a beat anyway, sorts those that are still set by then. A {@code
 * ScheduledThreadPoolExecutor} would make all callers share a lock, and take twice the memory.
 */
final class ThreadScheduler implements Scheduler {
  private static final Logger log = LoggerFactory.getLogger(ThreadScheduler.class);

  /** How many new alarms are sorted between two looks at what is due. */
  private static final int SORTED_AT_ONCE = 4_096;

  /** Holds its task until that is rung or cancelled. */
  @SuppressWarnings("serial")
  private final class Due extends AtomicReference<@Nullable Runnable>
      implements Alarm, Comparable<Due> {
    final long time;

    /** Tells apart alarms for the same nanosecond, and is zero until this one is sorted. */
    volatile int serial;

    Due(long time, Runnable task) {
      super(task);
      this.time = time;
    }

    @Override
    public void cancel() {
      set(null);
      if (serial != 0) {
        sorted.remove(this);
      }
    }

    void ring() {
      run(getAndSet(null));
    }

    @Override
    public int compareTo(Due other) {
      return time == other.time
          ? Integer.compare(serial, other.serial)
          : Long.compare(time, other.time);
    }
  }

  private final long origin = System.nanoTime();
  private final Queue<Due> unsorted = new ConcurrentLinkedQueue<>();
  private final ConcurrentSkipListMap<Due, Due> sorted = new ConcurrentSkipListMap<>();
  private int serials = 1;
  private final CallbackPool callbacks = new CallbackPool();
  private final Thread timer = Daemons.named("holdfast-timer").newThread(this::keepTime);
  private volatile long nextBeat;
  private volatile boolean closed;

  ThreadScheduler() {
    timer.start();
  }

  private void keepTime() {
    while (!closed) {
      long now = now();
      if (now >= nextBeat) {
        nextBeat = now + CallbackPool.BEAT;
        run(callbacks::resize);
      }
      sortNew();
      Map.Entry<Due, Due> first = sorted.firstEntry();
      if (first != null && first.getKey().time <= now) {
        sorted.remove(first.getKey());
        first.getKey().ring();
      } else if (unsorted.isEmpty()) {
        // A stray interrupt would turn each park into a spin.
        Thread.interrupted();
        LockSupport.parkNanos(
            Math.min(nextBeat, first == null ? nextBeat : first.getKey().time) - now());
      }
    }
  }

  /** An alarm is in the map before it leaves the queue, so that closing finds it in one of them. */
  private void sortNew() {
    Due due;
    for (int count = 0; count < SORTED_AT_ONCE && (due = unsorted.peek()) != null; count++) {
      if (due.get() != null) {
        serials += 2; // Odd, and so never zero.
        due.serial = serials;
        sorted.put(due, due);
        if (due.get() == null) {
          sorted.remove(due);
        }
      }
      unsorted.remove();
    }
  }

  private static void run(@Nullable Runnable task) {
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
    Due due = new Due(now() + delay, task);
    if (!closed) {
      unsorted.add(due);
    }
    if (closed) {
      due.ring();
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
    unsorted.forEach(Due::ring);
    sorted.keySet().forEach(Due::ring);
    callbacks.close();
  }
}
