package dev.holdfast.lock.testkit;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/**
 * Tells the threads that some work started from those of other tests in the same JVM. It relies on
 * a thread joining the group of the one that starts it. Thread-safe.
 */
public final class ThreadCensus {
  private static final String RUNNER = "testkit-census";

  /** The JDK and Netty have one of each for a JVM, in the group of whoever needed it first. */
  private static final String SHARED =
      "(ForkJoinPool.commonPool|CompletableFutureDelayScheduler|globalEventExecutor).*";

  private final ThreadGroup group = new ThreadGroup(RUNNER);

  /** Runs the work on another thread, and waits for its result. */
  public <T> T watch(Callable<T> work) throws ExecutionException, InterruptedException {
    FutureTask<T> task = new FutureTask<>(work);
    new Thread(group, task, RUNNER).start();
    return task.get();
  }

  /** Names the live threads that watched work has started, but for those that a JVM shares. */
  public List<String> threads() {
    Thread[] threads = new Thread[1_000];
    return Stream.of(threads)
        .limit(group.enumerate(threads))
        .map(Thread::getName)
        .filter(name -> !name.equals(RUNNER) && !name.matches(SHARED))
        .toList();
  }
}
