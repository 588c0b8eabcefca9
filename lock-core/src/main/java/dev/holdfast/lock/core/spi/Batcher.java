package dev.holdfast.lock.core.spi;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;

/**
 * Keeps one call in flight. Requests that arrive meanwhile go out together as the next call, in
 * order and with no timer, so a lone request waits for nothing. Thread-safe.
 */
public final class Batcher<T> {
  private final Queue<T> waiting = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean inFlight = new AtomicBoolean();
  private final int largest;
  private final Executor executor;
  private final BiConsumer<List<T>, Runnable> send;

  /**
   * Makes a batcher.
   *
   * @param largest the most requests in one call
   * @param executor runs {@code send}; it must not run it on the spot if a call can end on the spot
   * @param send makes the call without throwing, and runs its second argument exactly once, when
   *     the call has ended in any way
   */
  public Batcher(int largest, Executor executor, BiConsumer<List<T>, Runnable> send) {
    this.largest = largest;
    this.executor = executor;
    this.send = send;
  }

  /** Adds a request to the next call. */
  public void add(T request) {
    waiting.add(request);
    startIfIdle();
  }

  /** Removes and returns the requests that wait, for when they should share a call's failure. */
  public List<T> drain() {
    return take(Integer.MAX_VALUE);
  }

  private List<T> take(int most) {
    List<T> batch = new ArrayList<>();
    for (T request; batch.size() < most && (request = waiting.poll()) != null; ) {
      batch.add(request);
    }
    return batch;
  }

  private void startIfIdle() {
    if (!inFlight.get() && inFlight.compareAndSet(false, true)) {
      executor.execute(this::sendNext);
    }
  }

  private void sendNext() {
    List<T> batch = take(largest);
    if (batch.isEmpty()) {
      ended();
    } else {
      send.accept(batch, this::ended);
    }
  }

  private void ended() {
    inFlight.set(false);
    if (!waiting.isEmpty()) {
      startIfIdle();
    }
  }
}
