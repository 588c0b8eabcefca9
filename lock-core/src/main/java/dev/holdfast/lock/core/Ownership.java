package dev.holdfast.lock.core;

import org.jspecify.annotations.Nullable;

/**
 * One thread's hold of one name, and how often it has entered.
 *
 * <p>After a loss, a new {@code lock()} may come from nested code, which must not get a fresh hold,
 * or from a pooled thread's next task, which must. The sign of the second is that every entry was
 * <em>excused</em> from unlocking, by {@code isHeldByCurrentThread()} saying false.
 */
final class Ownership {
  final String name;
  final Grip grip;

  /** A lone fixed lease, which programs often leave to run out. */
  final boolean mayBeLeftToExpire;

  /**
   * An excused ownership that this one replaced. It comes back, in case an unlock is still owed.
   */
  final @Nullable Ownership replaced;

  int entries = 1;
  int excused;

  /** Entries by {@code withLock}, inside which all code is nested for certain. */
  int scopes;

  Ownership(String name, Grip grip, boolean mayBeLeftToExpire, @Nullable Ownership replaced) {
    this.name = name;
    this.grip = grip;
    this.mayBeLeftToExpire = mayBeLeftToExpire;
    this.replaced = replaced == null ? null : replaced.alone();
  }

  /** Cuts the chain, so that a thread that keeps losing a name does not keep every loss. */
  private Ownership alone() {
    Ownership copy = new Ownership(name, grip, mayBeLeftToExpire, null);
    copy.entries = entries;
    copy.excused = excused;
    return copy;
  }

  boolean isExcused() {
    return excused >= entries && scopes == 0;
  }

  boolean mayBeForgotten() {
    return isExcused() || (mayBeLeftToExpire && scopes == 0 && !grip.isValid());
  }
}
