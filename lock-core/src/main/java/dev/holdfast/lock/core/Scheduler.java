package dev.holdfast.lock.core;

import dev.holdfast.lock.core.spi.Failures;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The engine's clock and threads, behind one seam so that tests can move time by hand. */
interface Scheduler {
  /** A span longer than any program runs, and short enough that sums of it cannot overflow. */
  long FOREVER = Long.MAX_VALUE / 8;

  /** A task that is set to run. */
  interface Alarm {
    Alarm NONE = () -> {};

    /** The task may still run if it is already due. */
    void cancel();
  }

  /** Returns monotonic nanoseconds that start near zero, so that times compare plainly. */
  long now();

  /** Runs a short, non-blocking task later. Once closed, it runs the task at once. */
  Alarm after(long delay, Runnable task);

  /** Runs users' code, which may block. */
  void callBack(Runnable task);

  /** Runs every alarm early, so that no caller is left waiting for one, and stops the threads. */
  void close();

  /** Returns a future that ends as the given one does, on a thread where users' code may run. */
  default <T extends @Nullable Object> CompletableFuture<T> forUser(CompletableFuture<T> inner) {
    if (inner.isDone()) {
      return inner.copy();
    }
    CompletableFuture<T> outer = new CompletableFuture<>();
    var unused =
        inner.whenComplete(
            (value, failure) ->
                callBack(
                    () -> {
                      if (failure == null) {
                        outer.complete(value);
                      } else {
                        outer.completeExceptionally(Failures.unwrap(failure));
                      }
                    }));
    return outer;
  }

  /** Runs a task, which must be safe to repeat, once a future ends or the delay is over. */
  default void afterEither(CompletableFuture<?> future, long delay, Runnable task) {
    Alarm alarm = future.isDone() ? Alarm.NONE : after(delay, task);
    var unused =
        future.whenComplete(
            (value, failure) -> {
              alarm.cancel();
              task.run();
            });
  }
}
