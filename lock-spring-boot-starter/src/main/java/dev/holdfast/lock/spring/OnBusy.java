package dev.holdfast.lock.spring;

import dev.holdfast.lock.LockTimeoutException;

/**
 * What a {@link DistributedLock} call does when others held the lock for its whole wait. A store
 * that gives no answer is not busy, and always fails the call.
 */
public enum OnBusy {
  /** Throws {@link LockTimeoutException}. */
  THROW,
  /**
   * Returns nothing. For methods that return {@code void}, {@code Optional}, a future of either,
   * {@code Mono} or {@code Flux}.
   */
  SKIP,
  /** Returns what {@link DistributedLock#fallback} returns. */
  FALLBACK
}
