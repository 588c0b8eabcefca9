package dev.holdfast.lock;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import org.jspecify.annotations.Nullable;

/**
 * A named lock. The methods of the JDK's {@code Lock} and those declared here take a hold that
 * belongs to the calling thread and is reentrant within one factory; re-entry keeps the first lease
 * and token. Ownership goes by name, so {@code get(n).lock()} pairs with a later {@code
 * get(n).unlock()}. The methods of {@link Acquirable} take a hold that belongs to its handle.
 *
 * <p>Waits are bounded as {@link Acquirable} says. {@code false} always means held or contended: a
 * store that gives no answer causes {@link LockUnavailableException}. Re-entering a hold that was
 * lost throws {@link LockLostException}.
 */
public interface Lock extends java.util.concurrent.locks.Lock, Acquirable {
  /**
   * Waits for as long as others hold the lock.
   *
   * @throws LockUnavailableException if the store gave no answer for one lease
   */
  @Override
  void lock();

  /**
   * As {@link #lock()}, for a fixed lease that ends at its time. A lease of -1 means none is given.
   *
   * @throws IllegalArgumentException if the lease is otherwise under 10 ms
   */
  void lock(long lease, TimeUnit unit);

  /** Waits up to {@code wait} for a fixed lease, as in {@link #lock(long, TimeUnit)}. */
  boolean tryLock(long wait, long lease, TimeUnit unit) throws InterruptedException;

  /**
   * Undoes one {@code lock()}; the last one releases as {@link Lease#close} does.
   *
   * @throws LockLostException if the hold was lost
   * @throws IllegalMonitorStateException if this thread did not take the lock
   */
  @Override
  void unlock();

  /**
   * Runs the work under the lock, and releases it however the work ends.
   *
   * @throws LockTimeoutException if others held it for the whole wait
   * @throws LockLostException if the hold was lost; suppressed, where the work threw
   */
  <T extends @Nullable Object, X extends Exception> T withLock(Duration wait, Guarded<T, X> work)
      throws X, InterruptedException;

  /**
   * Says whether this thread has a valid hold, with no I/O. After a loss, each {@code false}
   * excuses one {@link #unlock}: once all are made or excused, the thread can lock afresh.
   */
  boolean isHeldByCurrentThread();

  /** Returns this thread's hold, also if it was lost. It is released by {@link #unlock} alone. */
  Optional<Lease> currentLease();

  /** Asks the store whether {@link #holders} has anyone in it. */
  boolean isLocked();

  /**
   * Asks the store who holds this lock's names, in any mode. A read lock lists only readers.
   *
   * @throws LockUnavailableException if the store gave no answer
   */
  List<Holder> holders();

  /** Throws {@link UnsupportedOperationException}: conditions do not cross processes. */
  @Override
  default Condition newCondition() {
    throw new UnsupportedOperationException("Holdfast locks have no conditions");
  }
}
