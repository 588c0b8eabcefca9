package dev.holdfast.lock.core;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Failures;
import dev.holdfast.lock.core.spi.Pump;
import dev.holdfast.lock.core.spi.Store;
import dev.holdfast.lock.spi.Settings;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** What the parts of one factory share. */
final class Context {
  private static final SecureRandom RANDOM = new SecureRandom();

  final Store store;
  final Pump pump;
  final Scheduler scheduler;
  final long lease;
  final long timeout;
  final Gates gates;
  final Events events;

  /** Whether an uncontended lock may skip the store: see {@link BareSlots}. */
  final boolean inProcess;

  final String idPrefix;
  private final AtomicLong ids = new AtomicLong();

  Context(Store store, Settings settings, Scheduler scheduler) {
    this.store = store;
    this.pump = store.pump();
    this.scheduler = scheduler;
    this.lease = settings.lease().toNanos();
    this.timeout = settings.timeout().toNanos();
    this.inProcess = store.isInProcess();
    this.events = new Events(scheduler);
    this.gates = new Gates(this);
    byte[] random = new byte[12];
    RANDOM.nextBytes(random);
    this.idPrefix = Base64.getUrlEncoder().encodeToString(random) + ".";
  }

  /** Returns the number that makes a unique id of {@link #idPrefix}. */
  long nextSerial() {
    return ids.incrementAndGet();
  }

  /** Throws unless this thread may start a request. */
  void requireReady() {
    if (gates.isClosing()) {
      throw new IllegalStateException("The lock factory is closed");
    }
    if (!inProcess) {
      Headroom.require();
    }
  }

  /** Makes a store call whose every failure, a throw too, arrives in the future. */
  static <T> CompletableFuture<T> call(Supplier<CompletableFuture<T>> call) {
    try {
      return call.get();
    } catch (RuntimeException | LinkageError e) {
      return failedFuture(asFailure(e));
    }
  }

  /** Returns what a throw from a store means to its callers. */
  static Throwable asFailure(Throwable thrown) {
    return thrown instanceof LinkageError
        ? new LockConfigurationException(
            thrown + ". Use the version of the store's client library that the backend depends on.",
            thrown)
        : thrown;
  }

  /** Makes a store call that fails if it has no answer after the timeout. */
  <T> CompletableFuture<T> callInTime(Supplier<CompletableFuture<T>> call) {
    CompletableFuture<T> answer = call(call);
    if (answer.isDone()) {
      return answer;
    }
    CompletableFuture<T> bounded = answer.copy();
    Scheduler.Alarm alarm =
        scheduler.after(timeout, () -> bounded.completeExceptionally(silence()));
    var unused = answer.whenComplete((value, failure) -> alarm.cancel());
    return bounded;
  }

  /** Returns how long an answer may take before the store's health is in doubt. */
  long promptAnswer() {
    return timeout / 4;
  }

  Throwable silence() {
    return new TimeoutException("no answer within " + NANOSECONDS.toMillis(timeout) + " ms");
  }

  /**
   * Words a store's failure for one caller, since exceptions must not be shared between threads.
   */
  LockException explain(String action, Throwable failure) {
    Throwable cause = Failures.unwrap(failure);
    String why =
        cause instanceof LockException || cause instanceof TimeoutException
            ? String.valueOf(cause.getMessage())
            : cause.toString();
    String message = "Could not " + action + " in " + store.description() + ": " + why;
    return cause instanceof LockConfigurationException
        ? new LockConfigurationException(message, cause)
        : new LockUnavailableException(message, cause);
  }

  void require(Capability capability) {
    if (!store.capabilities().contains(capability)) {
      throw new UnsupportedOperationException(
          store.description() + " lacks the capability " + capability);
    }
  }
}
