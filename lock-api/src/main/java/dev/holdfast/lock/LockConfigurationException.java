package dev.holdfast.lock;

import org.jspecify.annotations.Nullable;

/** A setting, the classpath, or the store's own set-up is wrong. Trying again will not help. */
public final class LockConfigurationException extends LockException {
  private static final long serialVersionUID = 1;

  /** Makes one with no cause. */
  public LockConfigurationException(String message) {
    super(message, null);
  }

  /** Makes one with a cause. */
  public LockConfigurationException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
