package dev.holdfast.lock.hazelcast;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Failures;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives up on calls that get no answer in time. A client waits for as long as its connection lives,
 * and a member that has lost a call on its way to another takes two minutes to say so. The call
 * would keep its lane all that time. Thread-safe.
 */
final class Watchdog implements AutoCloseable {
  /** Rounds are counted, not time, so that a pause of this process fails no call. */
  private static final int ROUNDS_PER_TIMEOUT = 4;

  private final Duration timeout;
  private final Executor nextRound;
  private final Map<Future<?>, Long> lastRoundOf = new ConcurrentHashMap<>();
  private final AtomicLong round = new AtomicLong();
  private volatile boolean closed;

  Watchdog(Duration timeout) {
    this.timeout = timeout;
    this.nextRound =
        CompletableFuture.delayedExecutor(
            timeout.toNanos() / ROUNDS_PER_TIMEOUT, NANOSECONDS, Runnable::run);
    nextRound.execute(this::makeRound);
  }

  /** Makes a blocking call on this thread, and interrupts it if it is overdue. */
  <T extends @Nullable Object> T call(Supplier<T> blocking) {
    FutureTask<T> call = new FutureTask<>(blocking::get);
    watch(call);
    call.run();
    forget(call);
    if (call.isCancelled()) {
      Thread.interrupted();
      throw silence();
    }
    try {
      return call.get();
    } catch (ExecutionException | InterruptedException e) {
      throw Failures.unwrap(e) instanceof RuntimeException failure
          ? failure
          : new CompletionException(e.getCause());
    }
  }

  /** Cancels a call if it is overdue before it is forgotten. */
  void watch(Future<?> call) {
    lastRoundOf.put(call, round.get() + ROUNDS_PER_TIMEOUT);
  }

  @SuppressWarnings("CollectionUndefinedEquality") // Futures go by identity.
  void forget(Future<?> call) {
    lastRoundOf.remove(call);
  }

  /** Returns the failure of a call that was cancelled, and may yet land. */
  RuntimeException silence() {
    return new LockUnavailableException("no answer within " + timeout.toMillis() + " ms");
  }

  private void makeRound() {
    if (!closed) {
      nextRound.execute(this::makeRound);
      long current = round.incrementAndGet();
      lastRoundOf.entrySet().stream()
          .filter(call -> current > call.getValue())
          .forEach(call -> call.getKey().cancel(true));
    }
  }

  @Override
  public void close() {
    closed = true;
  }
}
