package dev.holdfast.lock;

import org.jspecify.annotations.Nullable;

/** The parent of Holdfast's exceptions. No message holds a password. */
public class LockException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Makes one with a message and, where there is one, a cause. */
  public LockException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
