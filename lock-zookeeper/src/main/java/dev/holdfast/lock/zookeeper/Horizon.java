package dev.holdfast.lock.zookeeper;

import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Works out until when the leader cannot expire the session, on {@link System#nanoTime}.
 *
 * <p>A reply to a read proves nothing, since a cut-off follower still answers. Nor does a write
 * restart the leader's timer: a follower forwards the write at once, but reports that it heard from
 * the client only in its answer to the leader's next ping. So a write proves that the leader knows
 * of the requests that were answered one ping interval earlier, and the timeout runs from the
 * latest of those. Pings come every half tick, which is at most a quarter of the timeout as long as
 * servers keep their default minimum of two ticks.
 */
final class Horizon {
  /** Heartbeats per session timeout. At this rate a write is good for two thirds of it. */
  static final int HEARTBEATS = 12;

  private record Heartbeat(long sentAt, long answeredAt) {}

  private final Deque<Heartbeat> heartbeats = new ArrayDeque<>();
  private boolean hasConnectionBound;
  private long connectedAfter;

  synchronized void answered(long sentAt, long answeredAt) {
    heartbeats.addFirst(new Heartbeat(sentAt, answeredAt));
    if (heartbeats.size() > 2 * HEARTBEATS) {
      heartbeats.removeLast();
    }
  }

  /** Notes that every later write uses a connection made after this time. The leader sees those. */
  synchronized void connectsAfter(long time) {
    connectedAfter = hasConnectionBound ? later(connectedAfter, time) : time;
    hasConnectionBound = true;
  }

  /**
   * Returns the earliest time at which the session can expire.
   *
   * @param sentAt a time before a successful write was sent
   * @param zxid that write's, or a later one
   */
  long afterWrite(long sentAt, long zxid, long timeout) {
    // The upper half counts elections. A standalone server has none, and sees every request itself.
    return (zxid >>> 32 == 0 ? sentAt : lastKnownToLeader(sentAt, timeout)) + timeout;
  }

  private synchronized long lastKnownToLeader(long sentAt, long timeout) {
    long reported = sentAt - timeout / 4;
    // A client drops a connection that has been silent for two thirds of the timeout. That is only
    // for want of a heartbeat: a watch event or a late reply keeps open one that nobody hears.
    long known = reported - timeout * 2 / 3;
    for (Heartbeat heartbeat : heartbeats) {
      if (heartbeat.answeredAt - reported <= 0) {
        known = heartbeat.sentAt;
        break;
      }
    }
    boolean isBound = hasConnectionBound && connectedAfter - sentAt <= 0;
    return isBound ? later(known, connectedAfter) : known;
  }

  private static long later(long one, long other) {
    return one - other > 0 ? one : other;
  }
}
