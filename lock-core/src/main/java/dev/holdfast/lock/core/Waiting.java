package dev.holdfast.lock.core;

import dev.holdfast.lock.LockException;
import dev.holdfast.lock.core.spi.Failures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Blocks a thread on a future. */
final class Waiting {
  private static final AtomicInteger waiters = new AtomicInteger();

  private Waiting() {}

  static void untilDone(CompletableFuture<?> future) {
    await(future, false);
  }

  /** Returns false, with the interrupt cleared, if that came first and was to be heeded. */
  static boolean await(CompletableFuture<?> future, boolean interruptible) {
    if (future.isDone()) {
      return true;
    }
    try {
      Yielding.whileItPays(future, waiters.incrementAndGet() == 1);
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
