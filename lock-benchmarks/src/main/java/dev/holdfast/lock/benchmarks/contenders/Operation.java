package dev.holdfast.lock.benchmarks.contenders;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** What one cycle does, in terms that each library translates into its own calls. */
public enum Operation {
  /** {@code lock()} and {@code unlock()}, with the library's default lease. */
  LOCK,
  /** The same with a fixed lease. */
  FIXED_LEASE,
  /** A {@code tryLock} of one second, which must succeed. */
  TRY_LOCK,
  /** A callback under the lock. A library with no such form does {@link #LOCK}. */
  WITH_LOCK,
  /** A hold that belongs to a handle. A library with no such form does {@link #LOCK}. */
  LEASE,
  /** An asynchronous acquire and release, awaited. */
  ASYNC,
  /** {@link #LOCK} with ten re-entries inside it. */
  REENTRY,
  /** Asks whether a lock that another client holds is held. */
  IS_LOCKED,
  /** A {@code tryLock()} of a lock that another client holds. */
  BUSY,
  /** A lock that is granted in arrival order. */
  FAIR,
  /** The read side of a read-write lock. */
  READ,
  /** The write side of a read-write lock. */
  WRITE,
  /** One of a semaphore's {@link #PERMITS}, which comes back if its holder dies. */
  SEMAPHORE,
  /** Three names at once. */
  MULTI,
  /** A hundred names at once. */
  MULTI_LARGE,
  /** A call to a Spring bean's method that is locked by a SpEL key. */
  ANNOTATION;

  /** How many holders a semaphore lets in. */
  public static final int PERMITS = 4;

  static final int REENTRIES = 10;
  static final long LEASE_SECONDS = 10;
  static final long TRY_SECONDS = 1;

  /** The wait given to calls that demand one; no contender should reach it. */
  static final Duration PATIENCE = Duration.ofMinutes(1);

  /** Says whether the cycle needs someone else to hold the lock. */
  public boolean needsHolder() {
    return this == IS_LOCKED || this == BUSY;
  }

  List<String> namesUnder(String name) {
    return IntStream.range(0, this == MULTI_LARGE ? 100 : 3).mapToObj(i -> name + "-" + i).toList();
  }
}
