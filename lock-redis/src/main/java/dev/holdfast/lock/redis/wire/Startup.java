package dev.holdfast.lock.redis.wire;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;

/** The steps of opening a factory that Redis and RedLock share. */
public final class Startup {
  private Startup() {}

  /**
   * Waits for every connection attempt, each of which ends within its timeout.
   *
   * @throws LockConfigurationException if any server is wrongly set up
   * @throws LockUnavailableException if fewer than {@code needed} answered
   */
  public static void requireAnswers(String store, List<CompletableFuture<?>> attempts, int needed) {
    List<Throwable> failures = new ArrayList<>();
    for (CompletableFuture<?> attempt : attempts) {
      try {
        attempt.join();
      } catch (CompletionException e) {
        Throwable failure = Failures.unwrap(e);
        if (failure instanceof LockConfigurationException) {
          throw failed(store, List.of(failure));
        }
        failures.add(failure);
      }
    }
    if (attempts.size() - failures.size() < needed) {
      throw failed(store, failures);
    }
  }

  /** Sums up explained failures: one wrong set-up, or any number of servers that did not answer. */
  public static LockException failed(String store, List<Throwable> failures) {
    Throwable first = failures.isEmpty() ? null : failures.get(0);
    String message =
        failures.stream()
            .map(Throwable::getMessage)
            .collect(Collectors.joining("; ", "Could not open " + store + ": ", ""));
    return first instanceof LockConfigurationException
        ? new LockConfigurationException(message, first)
        : new LockUnavailableException(
            message
                + ". Check that the server is running at that address and that the scheme matches its use of TLS, or set lock.url.",
            first);
  }

  /** Closes what a failed opening had started, and returns the failure to throw. */
  public static RuntimeException closing(AutoCloseable started, RuntimeException failure) {
    try {
      started.close();
    } catch (Exception e) {
      failure.addSuppressed(e);
    }
    return failure;
  }
}
