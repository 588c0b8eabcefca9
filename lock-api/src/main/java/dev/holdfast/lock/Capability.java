package dev.holdfast.lock;

/** What a backend may offer beyond the exclusive lock. */
public enum Capability {
  /** {@link Lease#fencingToken}. */
  FENCING,
  /** {@link LockOptions#withFair}. */
  FAIR,
  /** {@link LockFactory#readWrite}. */
  READ_WRITE,
  /** {@link LockFactory#semaphore}. */
  SEMAPHORE
}
