package dev.holdfast.lock.testkit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The kit's own threads, and its short waits for the operating system. */
final class Threads {
  private Threads() {}

  static Thread startDaemon(String name, Runnable work) {
    Thread thread = new Thread(work, "testkit-" + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /**
   * Says whether the condition came true in 30 seconds. Unlike {@link Polling}, this works on an
   * interrupted thread, such as one that cleans up after a test that ran out of time.
   */
  static boolean parkUntil(BooleanSupplier condition) {
    long deadline = System.nanoTime() + SECONDS.toNanos(30);
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      LockSupport.parkNanos(MILLISECONDS.toNanos(2));
    }
    return true;
  }
}
