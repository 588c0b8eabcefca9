package dev.holdfast.lock.spring;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockTimeoutException;
import io.micrometer.observation.Observation;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One call of a locked method: what does not depend on how it waits. */
class LockedCall {
  /** Yields the method's result, from its body or from what stands in for it. */
  interface Step {
    @Nullable Object run() throws Throwable;
  }

  static final Logger LOG = LoggerFactory.getLogger(DistributedLock.class);

  final LockServices services;
  final LockedMethod method;
  final MethodInvocation invocation;
  final Firing firing;
  final Lock lock;
  final CallObservation observation;
  final List<String> names;

  LockedCall(
      LockServices services,
      LockedMethod method,
      MethodInvocation invocation,
      Firing firing,
      @Nullable Observation parent) {
    this.services = services;
    this.method = method;
    this.invocation = invocation;
    this.firing = firing;
    this.names = method.names(invocation);
    this.lock = method.lock(services.locks(), names);
    this.observation = CallObservation.of(services.observations(), method, parent);
  }

  /** Under the lock: says whether the body is to run, which a scheduled one does once per tick. */
  final CompletableFuture<Boolean> claimTick() {
    Instant tick = firing.tick();
    return tick == null
        ? CompletableFuture.completedFuture(true)
        : services.locks().claimTick(services.methods.job(method, names), tick);
  }

  // The scope is only ever closed.
  @SuppressWarnings("try")
  final @Nullable Object proceed(Lease lease, MethodInvocation body) throws Throwable {
    method.requireValid(lease);
    try (Observation.Scope scope = observation.openScope()) {
      return CurrentLease.proceedUnder(lease, method, body);
    }
  }

  final @Nullable Object busy(LockTimeoutException busy) throws Throwable {
    if (LOG.isDebugEnabled()) {
      LOG.debug(method.declaration.describe(busy.getMessage()));
    }
    return method.busy.answer(invocation, busy, firing.byScheduler());
  }

  /** Keeps the interrupt for a caller that cannot be thrown the checked exception. */
  final LockException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new LockException(
        method.declaration.describe("interrupted while waiting for the lock"), cause);
  }

  static Throwable unwrap(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }
}
