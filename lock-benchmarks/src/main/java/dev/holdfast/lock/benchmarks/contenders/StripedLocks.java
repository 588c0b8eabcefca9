package dev.holdfast.lock.benchmarks.contenders;

import com.google.common.util.concurrent.Striped;
import java.util.concurrent.locks.Lock;

/** Guava's striped locks. Names that share a stripe share a lock, which no other contender does. */
final class StripedLocks implements Client {
  /** Static, so that clients exclude each other. Above 1,024 stripes Guava uses a slower table. */
  private static final Striped<Lock> STRIPES = Striped.lazyWeakLock(1024);

  @Override
  public Cycle cycle(Operation operation) {
    return Cycles.ofJdk(operation, STRIPES::get);
  }

  @Override
  public void close() {}
}
