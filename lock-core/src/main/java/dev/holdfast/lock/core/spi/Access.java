package dev.holdfast.lock.core.spi;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.LockConfigurationException;

/**
 * How a name is to be held, and the rule for who may hold it together.
 *
 * @param permits the semaphore's size for {@link HoldMode#PERMIT}, else zero
 */
public record Access(HoldMode mode, int permits) {
  /** A plain, fair or write lock. */
  public static final Access EXCLUSIVE = new Access(HoldMode.EXCLUSIVE, 0);

  /** A read lock. */
  public static final Access READ = new Access(HoldMode.READ, 0);

  /**
   * Says whether this access may be granted. Nobody overtakes a waiter that it could not share
   * with, so no process starves, and readers cannot starve a writer.
   *
   * @param ahead the name's holders, then the waiters that came earlier
   * @throws LockConfigurationException if one of them gives the semaphore another size
   */
  public boolean isAdmittedBehind(Iterable<Access> ahead) {
    int taken = 0;
    for (Access other : ahead) {
      if (mode == HoldMode.EXCLUSIVE || other.mode != mode) {
        return false;
      }
      if (other.permits != permits) {
        throw disagreesWith(other.permits);
      }
      if (++taken == permits) {
        return false;
      }
    }
    return true;
  }

  /** Returns the error for a semaphore that is in use with another size. */
  public LockConfigurationException disagreesWith(int otherPermits) {
    return new LockConfigurationException(
        "This client gives the semaphore %d permits, but it is in use with %d. Give every client the same number."
            .formatted(permits, otherPermits));
  }
}
