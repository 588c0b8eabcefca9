package dev.holdfast.lock.benchmarks.contenders;

/** The unit that is measured. Implementations are thread-safe. */
@FunctionalInterface
public interface Cycle {
  /** Looks the lock up by name, acquires it, runs the work, and waits for the release. */
  void run(String name, Runnable guarded) throws Exception;
}
