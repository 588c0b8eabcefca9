package dev.holdfast.lock;

import org.jspecify.annotations.Nullable;

/**
 * A hold ended before its holder released it, so the guarded work may have overlapped another's.
 */
public final class LockLostException extends LockException {
  private static final long serialVersionUID = 1;

  /** Makes one with no cause. */
  public LockLostException(String message) {
    super(message, null);
  }

  /** Makes one with a cause. */
  public LockLostException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
