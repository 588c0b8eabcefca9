package dev.holdfast.lock.spring;

import dev.holdfast.lock.Capability;

/** How a {@link DistributedLock} is held. */
public enum LockMode {
  /** By one call at a time. */
  EXCLUSIVE,
  /** By one call at a time, in strict arrival order. Needs {@link Capability#FAIR}. */
  FAIR,
  /** Beside other readers. Needs {@link Capability#READ_WRITE}. */
  READ,
  /** By one call at a time, with no reader. The same lock as {@link #EXCLUSIVE}. */
  WRITE
}
