package dev.holdfast.lock.hazelcast;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Access;
import dev.holdfast.lock.core.spi.Origin;
import java.time.Duration;
import java.time.Instant;

/**
 * A holder or a waiter: one line of a {@link Roster}.
 *
 * @param id never used again once it has left the roster
 * @param timeToLive how long a grant lasts without renewal, in milliseconds
 * @param since when it was granted, by some client's clock, or {@link #WAITING}
 * @param origin the process, as {@link Origin} writes it
 */
record Ticket(String id, Access access, long timeToLive, long since, String origin) {
  static final long WAITING = -1;

  /**
   * Reads what {@link #line} wrote.
   *
   * @throws IllegalArgumentException for any other text
   */
  static Ticket parse(String line) {
    String[] fields = line.split(" ", 6);
    if (fields.length < 6) {
      throw new IllegalArgumentException("A ticket has six fields");
    }
    Access access = new Access(HoldMode.valueOf(fields[1]), Integer.parseInt(fields[2]));
    return new Ticket(
        fields[0], access, Long.parseLong(fields[3]), Long.parseLong(fields[4]), fields[5]);
  }

  String line() {
    return id
        + " "
        + access.mode()
        + " "
        + access.permits()
        + " "
        + timeToLive
        + " "
        + since
        + " "
        + origin;
  }

  boolean isGranted() {
    return since != WAITING;
  }

  Ticket grantedAt(long now) {
    return new Ticket(id, access, timeToLive, now, origin);
  }

  /** Describes the grant. The estimate comes from wall clocks, so it is kept within reason. */
  Holder asHolder(String name, long estimatedMillisLeft) {
    Duration left = Duration.ofMillis(Math.max(1, Math.min(estimatedMillisLeft, timeToLive)));
    return Origin.parse(origin).holding(name, access.mode(), Instant.ofEpochMilli(since), left, id);
  }
}
