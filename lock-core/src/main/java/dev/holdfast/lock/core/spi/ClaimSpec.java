package dev.holdfast.lock.core.spi;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a claim asks for.
 *
 * @param name the lock's name
 * @param idPrefix the start of {@link #id}: letters, digits, {@code -} and {@code _} for the
 *     factory, then a dot
 * @param serial the end of {@link #id}
 * @param access how the name is to be held
 * @param fair whether the claim's place must keep strict arrival order for as long as a lease
 * @param timeToLive how long a grant should last without renewal, in whole milliseconds
 * @param downgradeOf for a reader, an exclusive claim of the same name and store. While that claim
 *     is granted the reader is admitted ahead of all waiters, and stays after it is released.
 */
public record ClaimSpec(
    String name,
    String idPrefix,
    long serial,
    Access access,
    boolean fair,
    Duration timeToLive,
    @Nullable Claim downgradeOf) {
  /** Returns a text unique among all claims ever. It is built each time, to keep holds small. */
  public String id() {
    return idPrefix + serial;
  }
}
