package dev.holdfast.lock.redis.wire;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import org.jspecify.annotations.Nullable;

/**
 * Says when a lane's next batch may leave. Where the server is near, that is after the reply, which
 * makes batches large and cheap. Where it is far, that would double every wait, so batches follow
 * each other at once. Confined to the event loop.
 */
final class Pacing {
  private static final long FAR = MICROSECONDS.toNanos(300);

  /** From here on batches are large anyway, and a frozen server must not collect a backlog. */
  private static final int MOST_IN_FLIGHT = 128;

  private final boolean mayOverlap;
  private long quickestReply = Long.MAX_VALUE;
  private int inFlight;
  private @Nullable Runnable heldBack;

  Pacing(boolean mayOverlap) {
    this.mayOverlap = mayOverlap;
  }

  /**
   * Notes that a batch is leaving, and runs the task once another may. A new connection counts as
   * near until it has answered, since batches that waited for it together would leave in no order.
   */
  void onDeparture(int operations, boolean isConnected, Runnable sendNext) {
    if (!isConnected) {
      quickestReply = Long.MAX_VALUE;
    }
    inFlight += operations;
    heldBack = sendNext;
    review();
  }

  /** Notes the time from a call to its reply. */
  void onReply(long nanos) {
    quickestReply = Math.min(quickestReply, nanos);
  }

  /** Notes that a batch has ended in any way. */
  void onEnd(int operations) {
    inFlight -= operations;
    review();
  }

  private void review() {
    boolean isFar = mayOverlap && quickestReply > FAR && quickestReply < Long.MAX_VALUE;
    Runnable sendNext = heldBack;
    if (sendNext != null && inFlight < (isFar ? MOST_IN_FLIGHT : 1)) {
      heldBack = null;
      sendNext.run();
    }
  }
}
