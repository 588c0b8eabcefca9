package dev.holdfast.lock.core;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.core.spi.Failures;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A store call outside any claim. It is retried within the timeout, to ride out a reconnect. */
final class Query<T> {
  private final Context context;
  private final Supplier<CompletableFuture<T>> call;
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private volatile @Nullable Throwable lastFailure;

  private Query(Context context, Supplier<CompletableFuture<T>> call) {
    this.context = context;
    this.call = call;
  }

  /** The future fails with a {@link LockException} that names the action. */
  static <T> CompletableFuture<T> ask(
      Context context, Supplier<String> action, Supplier<CompletableFuture<T>> call) {
    context.requireReady();
    Query<T> query = new Query<>(context, call);
    return context
        .callInTime(() -> query.tryOnce(0))
        .exceptionally(
            failure -> {
              boolean timedOut = query.result.cancel(false);
              Throwable last = query.lastFailure;
              throw context.explain(action.get(), timedOut && last != null ? last : failure);
            });
  }

  private CompletableFuture<T> tryOnce(int earlierFailures) {
    if (!result.isDone()) {
      var unused =
          Context.call(call)
              .whenComplete((value, failure) -> onAnswer(value, failure, earlierFailures));
    }
    return result;
  }

  private void onAnswer(T value, @Nullable Throwable failure, int earlierFailures) {
    if (failure == null) {
      result.complete(value);
    } else if (Failures.unwrap(failure) instanceof LockConfigurationException
        || context.gates.isClosed()) {
      result.completeExceptionally(failure);
    } else {
      lastFailure = failure;
      context.scheduler.after(
          Backoff.delay(earlierFailures, context.timeout / 4),
          () -> {
            var unused = tryOnce(earlierFailures + 1);
          });
    }
  }
}
