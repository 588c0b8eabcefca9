package dev.holdfast.lock;

import org.jspecify.annotations.Nullable;

/** Work that {@link Lock#withLock} runs while the lock is held. */
@FunctionalInterface
public interface Guarded<T extends @Nullable Object, X extends Exception> {
  /** Does the work. The lease gives the token and tells of a loss. The work must not close it. */
  T run(Lease lease) throws X;
}
