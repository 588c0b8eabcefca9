package dev.holdfast.lock;

import java.util.concurrent.CompletableFuture;

/**
 * One hold of a lock or permit. It is renewed in the background until it is closed, unless it was
 * taken with a fixed lease. Loss is final. Thread-safe.
 */
public interface Lease extends AutoCloseable {
  /**
   * Returns a number above that of every earlier exclusive hold of this name. Pass it to the
   * guarded resource, which should refuse a number below one that it has seen. On RedLock the first
   * call may take a round trip.
   *
   * @throws UnsupportedOperationException if the backend lacks {@link Capability#FENCING}, or this
   *     hold is shared
   * @throws IllegalStateException if this lease holds several names
   * @throws LockException if the token was still to be fixed and no longer can be
   */
  long fencingToken();

  /**
   * Returns the token for one of this lease's names.
   *
   * @throws IllegalArgumentException if the lease does not hold that name
   */
  long fencingToken(String name);

  /**
   * Says whether the hold still stands, with no I/O. It turns false before the store can give an
   * expired lock to another, and once the lease is closed.
   */
  boolean isValid();

  /**
   * Runs the action once if the hold is lost, never on an I/O thread. If it is already lost, the
   * action runs at once on the calling thread. It never runs after a clean release.
   */
  void onLost(Runnable action);

  /**
   * Releases the hold; a second call does nothing. It works on an interrupted thread. If the store
   * is silent for the {@code timeout}, it logs, returns, and retries in the background.
   *
   * @throws LockLostException if the hold was lost
   * @throws IllegalStateException if the hold belongs to a thread, which must use {@link
   *     Lock#unlock}
   */
  @Override
  void close();

  /** As {@link #close}, without blocking. The future never completes on an I/O thread. */
  CompletableFuture<Void> closeAsync();
}
