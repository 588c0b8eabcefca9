package dev.holdfast.lock.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.PriorityQueue;

/** Time that moves only when a test moves it. Callbacks run on the spot. Thread-safe. */
final class ManualScheduler implements Scheduler {
  /** Comparable because Lincheck cannot look into the JDK's composed comparators. */
  private record Due(long time, long order, Runnable task) implements Comparable<Due> {
    @Override
    public int compareTo(Due other) {
      return time == other.time ? Long.compare(order, other.order) : Long.compare(time, other.time);
    }
  }

  private final PriorityQueue<Due> alarms = new PriorityQueue<>();
  private long now;
  private long order;

  @Override
  public synchronized long now() {
    return now;
  }

  @Override
  public synchronized Alarm after(long delay, Runnable task) {
    Due due = new Due(now + Math.max(delay, 0), order++, task);
    alarms.add(due);
    return () -> remove(due);
  }

  private synchronized void remove(Due due) {
    alarms.removeIf(other -> other.order == due.order);
  }

  /** Moves the clock to the next alarm that is due by this time, or else to the time. */
  private synchronized Due takeDueBy(long time) {
    Due due = alarms.isEmpty() || alarms.peek().time > time ? null : alarms.remove();
    now = Math.max(now, due == null ? time : due.time);
    return due;
  }

  @Override
  public void callBack(Runnable task) {
    task.run();
  }

  @Override
  public synchronized void close() {
    alarms.clear();
  }

  void advanceMillis(long millis) {
    long end = now() + MILLISECONDS.toNanos(millis);
    for (Due due; (due = takeDueBy(end)) != null; ) {
      due.task.run();
    }
  }

  /** Moves the clock with no alarm ringing, as when the JVM is paused. */
  synchronized void pauseMillis(long millis) {
    now += MILLISECONDS.toNanos(millis);
  }

  synchronized int alarmsSet() {
    return alarms.size();
  }
}
