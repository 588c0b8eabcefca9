package dev.holdfast.lock;

import java.time.Duration;
import java.util.List;

/**
 * The end of a wait or of a hold. Re-entry makes no event.
 *
 * @param type what happened
 * @param names the names asked for
 * @param mode how they were asked for
 * @param label the lock's {@link LockOptions#label}
 * @param duration the length of the wait, or for {@code RELEASED} and {@code LOST} of the hold
 */
public record LockEvent(
    Type type, List<String> names, HoldMode mode, String label, Duration duration) {
  /** What happened. */
  public enum Type {
    /** A wait ended with a hold. */
    ACQUIRED,
    /** A wait ended because others held the lock. */
    TIMED_OUT,
    /** A wait ended because the store gave no answer, or an error. */
    FAILED,
    /** A hold was released by its holder. */
    RELEASED,
    /** A hold ended before its holder released it. */
    LOST
  }
}
