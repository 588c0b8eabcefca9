package dev.holdfast.lock.hazelcast;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs the calls for one key in order and one at a time, so that this process never competes with
 * itself for an entry. Those that block run on {@link Workers}. Thread-safe.
 */
final class Lanes implements AutoCloseable {

  /** Beyond this many busy lanes, calls wait here, where those that come too late are dropped. */
  private static final int MOST_DIRECT = 1_024;

  /** The calls that wait behind the one in progress, for each key that has one. */
  private final ConcurrentHashMap<String, Queue<Runnable>> lanes = new ConcurrentHashMap<>();

  private final Workers workers = new Workers();

  private final long timeout;

  Lanes(Duration timeout) {
    this.timeout = timeout.toNanos();
  }

  /** Makes a call when its turn comes, however late that is. */
  <T> CompletableFuture<T> call(String key, Supplier<T> work) {
    return call(key, work, Long.MAX_VALUE);
  }

  /** Makes a call unless its turn comes after the timeout, so that an outage builds no backlog. */
  <T> CompletableFuture<T> callInTime(String key, Supplier<T> work) {
    return call(key, work, timeout);
  }

  private <T> CompletableFuture<T> call(String key, Supplier<T> work, long patience) {
    CompletableFuture<T> result = new CompletableFuture<>();
    long start = System.nanoTime();
    Runnable task =
        () -> {
          try {
            if (System.nanoTime() - start > patience) {
              throw new TimeoutException("earlier calls have not been answered");
            }
            result.complete(work.get());
          } catch (Throwable failure) {
            result.completeExceptionally(failure);
          }
        };
    if (workers.isClosed()) {
      result.completeExceptionally(new IllegalStateException("The store is closed"));
    } else {
      enter(key, task);
    }
    return result;
  }

  /**
   * Starts a call that neither blocks nor throws on this thread, and keeps its lane until it ends.
   * Returns null, with nothing done, if it would have to wait.
   */
  <T> @Nullable CompletableFuture<T> startIfIdle(String key, Supplier<CompletableFuture<T>> call) {
    if (lanes.size() >= MOST_DIRECT
        || workers.isClosed()
        || lanes.putIfAbsent(key, new ArrayDeque<>(1)) != null) {
      return null;
    }
    return call.get()
        .whenComplete(
            (answer, failure) -> {
              if (advance(key)) {
                workers.summon();
              }
            });
  }

  private void enter(String key, Runnable task) {
    Queue<Runnable> opened = new ArrayDeque<>(1);
    Queue<Runnable> lane =
        lanes.merge(
            key,
            opened,
            (busy, unused) -> {
              busy.add(task);
              return busy;
            });
    if (lane == opened) {
      workers.add(() -> runInLane(key, task));
      workers.summon();
    }
  }

  /** The lane's next call goes to the back, so that a busy name cannot keep a thread to itself. */
  private void runInLane(String key, Runnable task) {
    task.run();
    advance(key);
  }

  /** Returns whether the lane has another call. */
  private boolean advance(String key) {
    return lanes.computeIfPresent(key, (unused, lane) -> readyNext(key, lane)) != null;
  }

  private @Nullable Queue<Runnable> readyNext(String key, Queue<Runnable> lane) {
    Runnable next = lane.poll();
    if (next == null) {
      return null;
    }
    workers.add(() -> runInLane(key, next));
    return lane;
  }

  /** Interrupts the calls in progress, and refuses new ones. */
  @Override
  public void close() {
    workers.close();
  }
}
