package dev.holdfast.lock.core;

import dev.holdfast.lock.LockException;
import dev.holdfast.lock.core.spi.Failures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Blocks a thread on a future. A lone waiter first spins, as long as answers have been coming
 * sooner than a parked thread wakes up; with company, the core is better spent on the others.
 */
final class Waiting {
  private static final long LONGEST_SPIN = 150_000;
  private static final boolean HAS_SPARE_CORE = Runtime.getRuntime().availableProcessors() > 1;
  private static final AtomicInteger waiters = new AtomicInteger();

  /** A moving average of lone waits. Updates may race, which only blurs it. */
  private static volatile long usualWait;

  private Waiting() {}

  static void untilDone(CompletableFuture<?> future) {
    await(future, false);
  }

  /** Returns false, with the interrupt cleared, if that came first and was to be heeded. */
  @SuppressWarnings("ThreadPriorityCheck")
  static boolean await(CompletableFuture<?> future, boolean interruptible) {
    if (future.isDone()) {
      return true;
    }
    boolean alone = waiters.incrementAndGet() == 1 && HAS_SPARE_CORE;
    long start = alone ? System.nanoTime() : 0;
    try {
      if (alone && usualWait < LONGEST_SPIN) {
        while (!future.isDone() && waiters.get() == 1 && System.nanoTime() - start < LONGEST_SPIN) {
          // The I/O thread, or a server on this machine, may need this very core to answer.
          Thread.yield();
        }
      }
      if (interruptible) {
        future.get();
      } else {
        future.join();
      }
      return true;
    } catch (InterruptedException e) {
      return false;
    } catch (ExecutionException | CompletionException e) {
      return true;
    } finally {
      waiters.decrementAndGet();
      if (alone) {
        long usual = usualWait;
        usualWait = usual + (Math.min(System.nanoTime() - start, 2 * LONGEST_SPIN) - usual) / 8;
      }
    }
  }

  /** Waits through interrupts, and throws a failure with this thread's stack in it. */
  static <T extends @Nullable Object> T join(CompletableFuture<T> future) {
    untilDone(future);
    try {
      return future.join();
    } catch (CompletionException e) {
      if (Failures.unwrap(e) instanceof LockException failure) {
        failure.fillInStackTrace();
        throw failure;
      }
      throw e;
    }
  }
}
