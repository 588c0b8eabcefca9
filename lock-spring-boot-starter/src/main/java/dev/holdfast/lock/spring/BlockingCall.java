package dev.holdfast.lock.spring;

import dev.holdfast.lock.Guarded;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockTimeoutException;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** A call whose hold belongs to the calling thread, and so is reentrant. */
final class BlockingCall extends LockedCall implements Guarded<@Nullable Object, RuntimeException> {
  private List<ThreadTransaction> joined = List.of();

  /** Tells this call's own timeout or interrupt from one that the body throws. */
  private boolean entered;

  BlockingCall(LockServices services, LockedMethod method, MethodInvocation invocation) {
    super(services, method, invocation, Firing.of(method, invocation), null);
  }

  @Nullable Object call() throws Throwable {
    joined = services.transactions.joinedOnThread(this);
    try {
      return guard();
    } catch (LockTimeoutException e) {
      if (entered) {
        throw e;
      }
      return busy(e);
    } catch (InterruptedException e) {
      throw entered
              || ReflectionUtils.declaresException(
                  invocation.getMethod(), InterruptedException.class)
          ? e
          : interrupted(e);
    }
  }

  private @Nullable Object guard() throws InterruptedException {
    Throwable failure = null;
    services.inFlight.begin();
    try {
      observation.waiting();
      return lock.withLock(method.waitTime, this);
    } catch (Throwable e) {
      failure = e;
      throw e;
    } finally {
      services.inFlight.end();
      observation.ended(failure);
    }
  }

  @Override
  @SuppressWarnings("NullAway") // It does not read the nullable type argument of Guarded.
  public @Nullable Object run(Lease lease) {
    entered = true;
    observation.holding();
    for (ThreadTransaction transaction : joined) {
      lock.lock();
      services.transactions.holdUntilEnd(transaction, this, lease, lock::unlock);
    }
    try {
      if (firing.tick() != null && !awaitTick()) {
        return method.busy.nothing();
      }
      Object result = proceed(lease, invocation);
      if (method.kind == ResultKind.AWAITED && result instanceof Future<?> future) {
        awaitEnd(future);
      }
      return result;
    } catch (Throwable e) {
      throw BlockingCall.<RuntimeException>unchanged(e);
    }
  }

  private boolean awaitTick() throws Throwable {
    try {
      return claimTick().join();
    } catch (CompletionException e) {
      throw unwrap(e);
    }
  }

  private static void awaitEnd(Future<?> future) {
    try {
      future.get();
    } catch (ExecutionException | CancellationException e) {
      // The future carries this to the caller.
    } catch (InterruptedException e) {
      future.cancel(true);
      Thread.currentThread().interrupt();
    }
  }

  /** A body may throw any {@code Throwable}, which is more than {@link Guarded} can declare. */
  @SuppressWarnings("unchecked")
  private static <X extends Throwable> RuntimeException unchanged(Throwable thrown) throws X {
    throw (X) thrown;
  }
}
