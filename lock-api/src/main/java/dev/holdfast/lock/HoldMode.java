package dev.holdfast.lock;

/** How a name is held. */
public enum HoldMode {
  /** By one holder: a plain lock, a fair one, or the write side. */
  EXCLUSIVE,
  /** By any number of readers. */
  READ,
  /** By the holders of a semaphore's permits. */
  PERMIT
}
