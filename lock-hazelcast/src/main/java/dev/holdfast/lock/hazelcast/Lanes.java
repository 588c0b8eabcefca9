package dev.holdfast.lock.hazelcast;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs blocking calls, since a Hazelcast client has no asynchronous compare-and-set. Calls for one
 * key run in order and one at a time, so that this process never competes with itself for an entry.
 * Thread-safe.
 */
final class Lanes implements AutoCloseable {
  private static final int MOST_THREADS = 64;

  /** Beyond this many busy lanes, calls wait here, where those that come too late are dropped. */
  private static final int MOST_DIRECT = 1_024;

  /** The calls that wait behind the one in progress, for each key that has one. */
  private final ConcurrentHashMap<String, Queue<Runnable>> lanes = new ConcurrentHashMap<>();

  private final Queue<Runnable> ready = new ConcurrentLinkedQueue<>();
  private final Semaphore spareThreads = new Semaphore(MOST_THREADS);
  private final AtomicBoolean isSummoned = new AtomicBoolean();

  /** A fixed pool would start all its threads for a lone caller, and use them in turn. */
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          MINUTES,
          new SynchronousQueue<>(),
          Lanes::newThread,
          new ThreadPoolExecutor.DiscardPolicy());

  private final long timeout;

  Lanes(Duration timeout) {
    this.timeout = timeout.toNanos();
  }

  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(null, work, "holdfast-hazelcast", 0, false);
    thread.setDaemon(true);
    return thread;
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
    if (threads.isShutdown()) {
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
        || threads.isShutdown()
        || lanes.putIfAbsent(key, new ArrayDeque<>(1)) != null) {
      return null;
    }
    return call.get()
        .whenComplete(
            (answer, failure) -> {
              if (advance(key)) {
                summon();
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
      ready.add(() -> runInLane(key, task));
      summon();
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
    ready.add(() -> runInLane(key, next));
    return lane;
  }

  /**
   * Wakes one thread at a time, and that one wakes the next. On a busy machine the threads that are
   * already awake then take most calls, which saves putting them to sleep and waking others.
   */
  private void summon() {
    if (!isSummoned.get() && spareThreads.tryAcquire()) {
      if (isSummoned.compareAndSet(false, true)) {
        threads.execute(this::runReady);
      } else {
        spareThreads.release();
      }
    }
  }

  private void runReady() {
    isSummoned.set(false);
    do {
      for (Runnable next; (next = ready.poll()) != null; ) {
        if (!ready.isEmpty()) {
          summon();
        }
        next.run();
      }
      spareThreads.release();
    } while (!ready.isEmpty() && spareThreads.tryAcquire());
  }

  /** Interrupts the calls in progress, and refuses new ones. */
  @Override
  public void close() {
    threads.shutdownNow();
  }
}
