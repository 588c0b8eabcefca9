package dev.holdfast.lock.benchmarks.contenders;

import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;

/** The usual hand-written lock per name: its entry lives while anyone holds or waits. */
final class CountedMapLocks implements Client {
  /** Static, so that clients exclude each other. */
  private static final ConcurrentHashMap<String, Entry> ENTRIES = new ConcurrentHashMap<>();

  private static final class Entry {
    final ReentrantLock lock = new ReentrantLock();
    int users;
  }

  @Override
  public Cycle cycle(Operation operation) {
    return CountedMapLocks::run;
  }

  private static void run(String name, Runnable guarded) {
    Entry entry =
        ENTRIES.compute(
            name,
            (key, known) -> {
              Entry joined = known == null ? new Entry() : known;
              joined.users++;
              return joined;
            });
    entry.lock.lock();
    try {
      guarded.run();
    } finally {
      entry.lock.unlock();
      ENTRIES.computeIfPresent(name, (key, left) -> --left.users == 0 ? null : left);
    }
  }

  @Override
  public void close() {}
}
