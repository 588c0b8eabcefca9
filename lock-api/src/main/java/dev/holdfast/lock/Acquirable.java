package dev.holdfast.lock;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Something that grants a {@link Lease}. The lease belongs to whoever has the object: it is never
 * reentrant, and any thread may close it.
 *
 * <p>A call returns within the longer of its wait and the factory's {@code timeout}, plus 250 ms. A
 * wait of zero or less makes one attempt; a longer one retries through outages. A call that fails,
 * is interrupted or is cancelled leaves nothing held. Implementations are thread-safe.
 */
public interface Acquirable {
  /**
   * Waits for a lease.
   *
   * @throws LockTimeoutException if others held it for the whole wait
   * @throws LockUnavailableException if the store gave no answer
   */
  Lease acquire(Duration wait) throws InterruptedException;

  /**
   * Waits for a lease, and returns empty if others held it for the whole wait.
   *
   * @throws LockUnavailableException if the store gave no answer
   */
  Optional<Lease> tryAcquire(Duration wait) throws InterruptedException;

  /**
   * Waits for a lease with no thread. The future fails as {@link #acquire} would throw, and never
   * completes on an I/O thread. Cancelling it, or an {@code orTimeout} on it, withdraws the
   * request; doing so to a stage derived from it does not.
   */
  CompletableFuture<Lease> acquireAsync(Duration wait);
}
