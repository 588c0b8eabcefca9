package dev.holdfast.lock.hazelcast;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.holdfast.lock.core.spi.Daemons;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;

/** A bounded number of threads for blocking calls, started only as they are needed. Thread-safe. */
final class Workers implements AutoCloseable {
  private static final int MOST_THREADS = 64;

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
          Daemons.named("holdfast-hazelcast"),
          new ThreadPoolExecutor.DiscardPolicy());

  /** Queues a task, which runs once a worker is summoned or comes free. */
  void add(Runnable task) {
    ready.add(task);
  }

  /**
   * Wakes one thread at a time, and that one wakes the next. On a busy machine the threads that are
   * already awake then take most calls, which saves putting them to sleep and waking others.
   */
  void summon() {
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

  boolean isClosed() {
    return threads.isShutdown();
  }

  /** Interrupts the calls in progress. */
  @Override
  public void close() {
    threads.shutdownNow();
  }
}
