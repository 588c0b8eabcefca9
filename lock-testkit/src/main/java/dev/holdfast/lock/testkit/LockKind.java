package dev.holdfast.lock.testkit;

import dev.holdfast.lock.Acquirable;
import dev.holdfast.lock.Capability;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import java.util.List;

/** The kinds of hold on a name, so that one test can cover them all. Each excludes a writer. */
public enum LockKind {
  /** The exclusive lock. */
  EXCLUSIVE,
  /** The exclusive lock, in arrival order. */
  FAIR,
  /** The name and a second one made from it, both or neither. */
  ALL,
  /** The read side. */
  READ,
  /** The permit of a semaphore that has only one. */
  PERMIT;

  /** Returns this kind of lock on a name. */
  public Acquirable of(LockFactory locks, String name) {
    return of(locks, name, LockOptions.defaults());
  }

  /** Returns this kind of lock on a name, with these options. */
  public Acquirable of(LockFactory locks, String name, LockOptions options) {
    return switch (this) {
      case EXCLUSIVE -> locks.get(name, options);
      case FAIR -> locks.get(name, options.withFair(true));
      case ALL -> locks.all(List.of(name, name + "+"), options);
      case READ -> locks.readWrite(name, options).readLock();
      case PERMIT -> locks.semaphore(name, 1, options);
    };
  }

  /** Says whether the factory's capabilities include this kind. */
  public boolean isOfferedBy(LockFactory locks) {
    return switch (this) {
      case EXCLUSIVE, ALL -> true;
      case FAIR -> locks.capabilities().contains(Capability.FAIR);
      case READ -> locks.capabilities().contains(Capability.READ_WRITE);
      case PERMIT -> locks.capabilities().contains(Capability.SEMAPHORE);
    };
  }
}
