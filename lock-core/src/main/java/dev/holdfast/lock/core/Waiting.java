package dev.holdfast.lock.core;

import dev.holdfast.lock.LockException;
import dev.holdfast.lock.core.spi.Failures;
import dev.holdfast.lock.core.spi.Pump;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes a call, and blocks the thread until it has ended. */
final class Waiting {
  private static final AtomicInteger waiters = new AtomicInteger();

  private Waiting() {}

  /** Returns the call's future, which is done unless an interrupt was heeded. That stays set. */
  static <F extends CompletableFuture<?>> F await(
      Context context, Supplier<F> call, boolean interruptible) {
    Pump pump = mayPump(context) ? context.pump : Pump.NONE;
    F future;
    pump.join();
    try {
      future = call.get();
      if (!future.isDone()) {
        yieldFor(future, pump);
      }
    } finally {
      pump.leave();
    }
    if (!future.isDone()) {
      parkFor(future, interruptible);
    }
    return future;
  }

  /** A virtual thread can be kept off its carrier for any time, and the I/O would stand still. */
  private static boolean mayPump(Context context) {
    return !context.pump.equals(Pump.NONE)
        && !Thread.currentThread().getThreadGroup().getName().equals("VirtualThreads");
  }

  private static void yieldFor(CompletableFuture<?> future, Pump pump) {
    try {
      Yielding.whileItPays(future, waiters.incrementAndGet() == 1, pump);
    } finally {
      waiters.decrementAndGet();
    }
  }

  private static void parkFor(CompletableFuture<?> future, boolean interruptible) {
    waiters.incrementAndGet();
    try {
      if (interruptible) {
        future.get();
      } else {
        future.join();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | CompletionException e) {
      // The caller reads the failure from the future.
    } finally {
      waiters.decrementAndGet();
    }
  }

  /** Waits through interrupts. */
  static <T extends @Nullable Object> T join(Context context, Supplier<CompletableFuture<T>> call) {
    return resultOf(await(context, call, false));
  }

  /** Throws a failure with this thread's stack in it. */
  static <T extends @Nullable Object> T resultOf(CompletableFuture<T> future) {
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
