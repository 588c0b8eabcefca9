package dev.holdfast.lock;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Others held the lock, or were ahead in its queue, for the whole wait. The store is working. */
public final class LockTimeoutException extends LockException {
  private static final long serialVersionUID = 1;

  private final transient @Nullable Holder holder;

  /** Makes one that names who was in the way, where that is known. */
  public LockTimeoutException(String message, @Nullable Holder holder) {
    super(message, null);
    this.holder = holder;
  }

  /** Returns who was in the way, where that is known. */
  public Optional<Holder> holder() {
    return Optional.ofNullable(holder);
  }
}
