package dev.holdfast.lock.spring;

import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.LockTimeoutException;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Observes a call's wait and then its hold. With no registry, it does and allocates nothing. */
final class CallObservation {
  private static final CallObservation NONE =
      new CallObservation(Observation.NOOP, Observation.NOOP);

  private final Observation waiting;
  private final Observation holding;

  /** The one that is running. Guarded by this, as a grant can race a cancellation. */
  private @Nullable Observation current;

  private CallObservation(Observation waiting, Observation holding) {
    this.waiting = waiting;
    this.holding = holding;
  }

  /** Both are made on the caller's thread, where the enclosing observation is known. */
  static CallObservation of(
      ObservationRegistry registry, LockedMethod method, @Nullable Observation parent) {
    return registry.isNoop()
        ? NONE
        : new CallObservation(
            create("wait", registry, method, parent), create("hold", registry, method, parent));
  }

  private static Observation create(
      String phase,
      ObservationRegistry registry,
      LockedMethod method,
      @Nullable Observation parent) {
    Observation observation =
        Observation.createNotStarted("lock.method." + phase, registry)
            .contextualName("lock " + phase + " " + method.label())
            .lowCardinalityKeyValue("lock", method.label());
    return parent == null ? observation : observation.parentObservation(parent);
  }

  void waiting() {
    if (this != NONE) {
      synchronized (this) {
        current = waiting.start();
      }
    }
  }

  void holding() {
    if (this != NONE) {
      synchronized (this) {
        if (current != null) {
          waiting.lowCardinalityKeyValue("outcome", "acquired").stop();
          current = holding.start();
        }
      }
    }
  }

  Observation.Scope openScope() {
    return this == NONE ? Observation.Scope.NOOP : holding.openScope();
  }

  Optional<Observation> hold() {
    return this == NONE ? Optional.empty() : Optional.of(holding);
  }

  void ended(@Nullable Throwable failure) {
    if (this != NONE) {
      stop(failure);
    }
  }

  private synchronized void stop(@Nullable Throwable failure) {
    if (current == null) {
      return;
    }
    String outcome = current == waiting ? waitOutcome(failure) : holdOutcome(failure);
    if (failure != null && (outcome.equals("failed") || outcome.equals("lost"))) {
      current.error(failure);
    }
    current.lowCardinalityKeyValue("outcome", outcome).stop();
    current = null;
  }

  private static String waitOutcome(@Nullable Throwable failure) {
    if (failure instanceof LockTimeoutException) {
      return "timed_out";
    }
    return failure instanceof CancellationException ? "cancelled" : "failed";
  }

  private static String holdOutcome(@Nullable Throwable failure) {
    boolean lost =
        failure != null
            && Stream.concat(Stream.of(failure), Arrays.stream(failure.getSuppressed()))
                .anyMatch(LockLostException.class::isInstance);
    return lost ? "lost" : "released";
  }
}
