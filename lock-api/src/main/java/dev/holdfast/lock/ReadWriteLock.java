package dev.holdfast.lock;

/**
 * The two sides of a name. Readers share, each with its own lease, and a waiting writer holds back
 * later readers. A thread that has the write side may take the read side too, and keep it after
 * unlocking the write side. A thread that has only the read side gets {@link IllegalStateException}
 * when it asks for the write side, since it would wait for itself.
 */
public interface ReadWriteLock extends java.util.concurrent.locks.ReadWriteLock {
  /** Returns the side that readers share. Its leases have no fencing token. */
  @Override
  Lock readLock();

  /** Returns the exclusive side, which is the same lock as {@link LockFactory#get} gives. */
  @Override
  Lock writeLock();
}
