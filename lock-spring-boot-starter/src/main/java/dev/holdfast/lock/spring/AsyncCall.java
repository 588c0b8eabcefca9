package dev.holdfast.lock.spring;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockLostException;
import io.micrometer.observation.Observation;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A call whose hold belongs to no thread, because its work ends after the method returns. */
final class AsyncCall extends LockedCall {
  private final CompletableFuture<Lease> request;
  private final AtomicBoolean finished = new AtomicBoolean();

  /** The call itself, and each transaction that must end before the release. */
  private final AtomicInteger keepers = new AtomicInteger(1);

  /** Starts to wait for the lock. {@link #finish} must follow. */
  AsyncCall(
      LockServices services,
      LockedMethod method,
      MethodInvocation invocation,
      Firing firing,
      @Nullable Observation parent) {
    super(services, method, invocation, firing, parent);
    List<ThreadTransaction> joined = services.transactions.joinedOnThread(this);
    observation.waiting();
    request =
        request(!joined.isEmpty() || TransactionSynchronizationManager.isActualTransactionActive());
    services.inFlight.begin();
    if (!request.isCompletedExceptionally()) {
      joined.forEach(this::holdUntilEnd);
    }
  }

  private void holdUntilEnd(ThreadTransaction transaction) {
    keep();
    services.transactions.holdUntilEnd(
        transaction,
        this,
        lease(),
        () -> {
          if (keepers.decrementAndGet() == 0) {
            lease().close();
          }
        });
  }

  /** A caller's transaction is bound to its thread, so the body must start on that thread. */
  private CompletableFuture<Lease> request(boolean inTransaction) {
    try {
      return inTransaction
          ? CompletableFuture.completedFuture(lock.acquire(method.waitTime))
          : lock.acquireAsync(method.waitTime);
    } catch (InterruptedException e) {
      return CompletableFuture.failedFuture(interrupted(e));
    } catch (RuntimeException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Completes once the lock is held, with whether the body is to run. Call it once. */
  CompletableFuture<Boolean> admission() {
    return request.thenCompose(
        lease -> {
          observation.holding();
          return claimTick();
        });
  }

  Lease lease() {
    return request.join();
  }

  /** Stops waiting, unless the lock has been granted. */
  void withdraw() {
    request.cancel(false);
  }

  /** Puts off the release until a matching {@link #letGo}. */
  void keep() {
    keepers.incrementAndGet();
  }

  CompletableFuture<Void> letGo() {
    if (keepers.decrementAndGet() == 0) {
      return lease().closeAsync();
    }
    return lease().isValid()
        ? CompletableFuture.completedFuture(null)
        : CompletableFuture.failedFuture(method.lost());
  }

  /**
   * Ends the call, and releases what it holds. The result is the call's failure, if any: the given
   * one, else a loss. Later calls only hand the given one back.
   */
  CompletableFuture<Optional<Throwable>> finish(@Nullable Throwable failure) {
    if (finished.getAndSet(true)) {
      return CompletableFuture.completedFuture(Optional.ofNullable(failure));
    }
    withdraw();
    CompletableFuture<Void> release =
        request.isCompletedExceptionally() ? CompletableFuture.completedFuture(null) : letGo();
    return release.handle(
        (released, loss) -> {
          Throwable outcome = failure == null && loss != null ? unwrap(loss) : failure;
          if (failure != null && loss != null && !(failure instanceof LockLostException)) {
            failure.addSuppressed(unwrap(loss));
          }
          services.inFlight.end();
          observation.ended(outcome);
          return Optional.ofNullable(outcome);
        });
  }
}
