package dev.holdfast.lock.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Comparator;
import java.util.PriorityQueue;

/** Time that moves only when a test moves it. Callbacks run on the spot. */
final class ManualScheduler implements Scheduler {
  private record Due(long time, long order, Runnable task) {}

  private final PriorityQueue<Due> alarms =
      new PriorityQueue<>(Comparator.comparingLong(Due::time).thenComparingLong(Due::order));
  private long now;
  private long order;

  @Override
  public long now() {
    return now;
  }

  @Override
  public Alarm after(long delay, Runnable task) {
    Due due = new Due(now + Math.max(delay, 0), order++, task);
    alarms.add(due);
    return () -> alarms.remove(due);
  }

  @Override
  public void callBack(Runnable task) {
    task.run();
  }

  @Override
  public void close() {
    alarms.clear();
  }

  void advanceMillis(long millis) {
    long end = now + MILLISECONDS.toNanos(millis);
    while (!alarms.isEmpty() && alarms.peek().time <= end) {
      Due due = alarms.remove();
      now = Math.max(now, due.time);
      due.task.run();
    }
    now = end;
  }

  /** Moves the clock with no alarm ringing, as when the JVM is paused. */
  void pauseMillis(long millis) {
    now += MILLISECONDS.toNanos(millis);
  }

  int alarmsSet() {
    return alarms.size();
  }
}
