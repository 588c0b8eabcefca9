package dev.holdfast.lock;

import org.jspecify.annotations.Nullable;

/**
 * The store gave no usable answer, so nothing is known of who holds the lock. Trying again may
 * help.
 */
public final class LockUnavailableException extends LockException {
  private static final long serialVersionUID = 1;

  /** Makes one with no cause. */
  public LockUnavailableException(String message) {
    super(message, null);
  }

  /** Makes one with a cause. */
  public LockUnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
