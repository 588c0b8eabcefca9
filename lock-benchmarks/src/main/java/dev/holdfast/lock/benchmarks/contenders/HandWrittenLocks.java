package dev.holdfast.lock.benchmarks.contenders;

import dev.holdfast.lock.LockFactory;

/** What the annotated method would be without the annotation: the same key, and the same lock. */
final class HandWrittenLocks implements Client {
  private final LockFactory locks;

  HandWrittenLocks(String url) {
    this.locks = HoldfastLocks.open(url);
  }

  @Override
  public Cycle cycle(Operation operation) {
    return Cycles.locking(name -> locks.get("order:" + name));
  }

  @Override
  public void close() {
    locks.close();
  }
}
