package dev.holdfast.lock.spring;

import dev.holdfast.lock.LockTimeoutException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/** Holds a lock until the {@code CompletionStage} that the method returns has ended. */
// Each stage made here ends in the result, which carries every failure to the caller.
@SuppressWarnings("FutureReturnValueIgnored")
final class StageCall {
  private final AsyncCall call;
  private final CompletableFuture<@Nullable Object> result = new CompletableFuture<>();

  private StageCall(AsyncCall call) {
    this.call = call;
  }

  static CompletableFuture<?> start(
      LockServices services, LockedMethod method, MethodInvocation invocation) {
    try {
      return new StageCall(
              new AsyncCall(services, method, invocation, Firing.of(method, invocation), null))
          .start();
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private CompletableFuture<?> start() {
    CompletableFuture<Boolean> admission = call.admission();
    result.whenComplete((value, failure) -> call.withdraw());
    try {
      // Decorated here, where the caller's security context and the like can still be captured.
      Runnable next = call.services.decorator().decorate(() -> afterWait(admission));
      admission
          .handle(
              (admitted, failure) -> {
                next.run();
                return admitted;
              })
          .exceptionally(
              failure -> {
                finish(null, failure);
                return false;
              });
    } catch (RuntimeException e) {
      finish(null, e);
    }
    return result;
  }

  private void afterWait(CompletableFuture<Boolean> admission) {
    Throwable refusal = admission.handle((admitted, failure) -> failure).join();
    if (refusal != null && LockedCall.unwrap(refusal) instanceof LockTimeoutException busy) {
      call.finish(busy);
      follow(() -> call.busy(busy));
    } else if (refusal != null || result.isDone()) {
      finish(null, refusal);
    } else {
      follow(
          () ->
              admission.join()
                  ? call.proceed(call.lease(), call.invocation)
                  : call.method.busy.nothing());
    }
  }

  private void follow(LockedCall.Step step) {
    try {
      if (!(step.run() instanceof CompletionStage<?> work)) {
        finish(null, null);
        return;
      }
      work.whenComplete(this::finish);
      // Only a cancellation reaches the work: after a timeout it goes on, and keeps its lock.
      result.whenComplete(
          (value, failure) -> {
            if (result.isCancelled() && work instanceof Future<?> future) {
              future.cancel(true);
            }
          });
    } catch (Throwable e) {
      finish(null, e);
    }
  }

  private void finish(@Nullable Object value, @Nullable Throwable failure) {
    call.finish(failure == null ? null : LockedCall.unwrap(failure))
        .thenAccept(
            outcome ->
                outcome.ifPresentOrElse(
                    result::completeExceptionally, () -> result.complete(value)));
  }
}
