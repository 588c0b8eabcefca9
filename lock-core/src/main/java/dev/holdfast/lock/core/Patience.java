package dev.holdfast.lock.core;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;

/**
 * How long a call waits.
 *
 * @param deadline when it stops waiting for other holders
 * @param limit when it stops waiting for the store, which gets its timeout however short the wait
 */
record Patience(long start, long deadline, long limit) {
  /**
   * How long a failed call lingers to see its leftovers removed, so that its caller finds nothing
   * of it in the store. With {@link #GRACE} this stays inside the promised 250 ms.
   */
  static final long TIDYING = MILLISECONDS.toNanos(75);

  /** Lets an attempt that began just before the deadline be answered. */
  private static final long GRACE = MILLISECONDS.toNanos(75);

  static Patience of(long now, long wait, long timeout) {
    long bounded = Math.max(0, Math.min(wait, Scheduler.FOREVER));
    return new Patience(now, now + bounded, now + Math.max(bounded, timeout) + GRACE);
  }

  static long nanos(Duration span) {
    return Math.min(NANOSECONDS.convert(requireNonNull(span, "duration")), Scheduler.FOREVER - 1);
  }

  /** Returns the patience for one attempt within this call. */
  Patience once(long now, long timeout) {
    return new Patience(now, now, Math.min(limit, now + timeout + GRACE));
  }

  /** Says whether this is {@code lock()}, which has no deadline. */
  boolean isEndless() {
    return deadline - start == Scheduler.FOREVER;
  }
}
