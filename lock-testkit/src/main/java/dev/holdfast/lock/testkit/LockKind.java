package dev.holdfast.lock.testkit;

import dev.holdfast.lock.Acquirable;
import dev.holdfast.lock.Capability;
import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import java.util.List;
import java.util.Set;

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

  /** Returns the mode in which this kind holds a name. */
  public HoldMode mode() {
    return switch (this) {
      case EXCLUSIVE, FAIR, ALL -> HoldMode.EXCLUSIVE;
      case READ -> HoldMode.READ;
      case PERMIT -> HoldMode.PERMIT;
    };
  }

  /** Says whether a backend with these capabilities has this kind. */
  public boolean isOfferedBy(Set<Capability> capabilities) {
    return switch (this) {
      case EXCLUSIVE, ALL -> true;
      case FAIR -> capabilities.contains(Capability.FAIR);
      case READ -> capabilities.contains(Capability.READ_WRITE);
      case PERMIT -> capabilities.contains(Capability.SEMAPHORE);
    };
  }
}
