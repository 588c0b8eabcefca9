package dev.holdfast.lock;

import dev.holdfast.lock.spi.Backends;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Hands out locks that live in one store. Open one for the application, share it between threads,
 * and close it at shutdown.
 *
 * <p>A name is any non-blank Unicode text of up to 1,024 characters; others are refused with {@link
 * IllegalArgumentException}. One name is one resource: its exclusive holder, its readers and its
 * permit holders exclude each other. Asking for a kind of lock that the backend lacks throws {@link
 * UnsupportedOperationException}.
 */
public interface LockFactory extends AutoCloseable {
  /**
   * Opens the store named by the {@code lock.url} system property, else by the {@code LOCK_URL}
   * environment variable, else the backend on the classpath at its usual port on localhost.
   *
   * @throws LockConfigurationException if that names no single backend, or a setting is wrong
   * @throws LockUnavailableException if the store does not answer
   */
  static LockFactory load() {
    return Backends.onClasspath().load();
  }

  /**
   * Opens the store at a URL such as {@code local:} or {@code redis://host:6379?lease=10s}.
   *
   * @throws LockConfigurationException if the URL is wrong, or its backend is missing
   * @throws LockUnavailableException if the store does not answer
   */
  static LockFactory open(String url) {
    return Backends.onClasspath().open(url);
  }

  /** Returns the exclusive lock of this name. Cheap, and does no I/O. */
  default Lock get(String name) {
    return get(name, LockOptions.defaults());
  }

  /** Returns the exclusive lock of this name, taken with these options. */
  Lock get(String name, LockOptions options);

  /**
   * Returns a lock that takes every name or none, under one deadline. Order and duplicates do not
   * matter and cannot deadlock. Losing one name loses them all.
   *
   * @throws IllegalArgumentException if there are no names, or more than 10,000 distinct ones
   */
  default Lock all(Collection<String> names) {
    return all(names, LockOptions.defaults());
  }

  /** As {@link #all(Collection)}. A fixed lease starts once every name is held. */
  Lock all(Collection<String> names, LockOptions options);

  /** Returns the read and write sides of this name. The write side is {@link #get(String)}. */
  default ReadWriteLock readWrite(String name) {
    return readWrite(name, LockOptions.defaults());
  }

  /** Returns the read and write sides of this name, taken with these options. */
  default ReadWriteLock readWrite(String name, LockOptions options) {
    return readWriteAll(Collections.singletonList(name), options);
  }

  /** Returns read and write sides that each take every name or none, as {@link #all} does. */
  ReadWriteLock readWriteAll(Collection<String> names, LockOptions options);

  /**
   * Returns a semaphore that lets this many holders in at once.
   *
   * @throws IllegalArgumentException if {@code permits} is below one
   */
  default Semaphore semaphore(String name, int permits) {
    return semaphore(name, permits, LockOptions.defaults());
  }

  /** As {@link #semaphore(String, int)}, with these options for each permit. */
  Semaphore semaphore(String name, int permits, LockOptions options);

  /**
   * Runs the work unless this tick or a newer one was already taken, or the job is running now. It
   * does not wait. The calling thread holds {@code get(job)} while the work runs. Work that throws
   * uses up its tick.
   *
   * @return whether this call ran the work
   * @throws LockLostException if the job's lock was lost before the work ended
   * @throws LockUnavailableException if the store gave no answer; the tick may be used up
   */
  boolean runOnce(String job, Instant tick, Runnable work);

  /**
   * Takes a tick of a job, which is the step that {@link #runOnce} makes under the job's lock. Use
   * it under your own hold of that lock where the work is asynchronous.
   *
   * @return true for at most one caller of each tick, and false once a newer tick was taken
   */
  CompletableFuture<Boolean> claimTick(String job, Instant tick);

  /**
   * Lists the holders of every name in this namespace, in all processes. It may scan the store.
   *
   * @throws LockUnavailableException if the store gave no answer
   */
  List<Holder> holders();

  /**
   * Ends that grant, and no later one; threads of one factory that pass a lock on within a few
   * milliseconds share a grant. Its holder learns at its next renewal, and may work beside the next
   * holder until then.
   *
   * @return false if the grant had already ended
   * @throws LockUnavailableException if the store gave no answer
   */
  boolean forceRelease(Holder holder);

  /** Returns what this backend can do beyond the exclusive lock. */
  Set<Capability> capabilities();

  /** Tells the listener of each wait and hold that starts from now on. */
  void addListener(LockListener listener);

  /** Stops telling a listener. Does nothing if it was not added. */
  void removeListener(LockListener listener);

  /**
   * Fails the waiters with {@link LockUnavailableException}, gives holders the {@code timeout} to
   * finish, marks the rest lost and leaves them to expire, then stops this factory's threads. A
   * client that the application supplied stays open. Later calls that need the store throw {@link
   * IllegalStateException}. A second call does nothing.
   */
  @Override
  void close();
}
