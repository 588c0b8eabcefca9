package dev.holdfast.lock.testkit.load;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** The client of {@link LoadChecks#virtualThreadsTakeTurns}. */
final class VirtualCrowd {
  private static final int THREADS = 10_000;
  private static final List<String> NAMES =
      IntStream.range(0, 100).mapToObj(i -> "crowd:" + i).toList();

  private VirtualCrowd() {}

  public static void main(String[] arguments) throws Exception {
    ExecutorService virtual =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    int[] counts = new int[NAMES.size()];
    try (LockFactory one = LockFactory.open(arguments[0]);
        LockFactory other = LockFactory.open(arguments[0])) {
      CountDownLatch started = new CountDownLatch(THREADS);
      List<Future<?>> turns = new ArrayList<>();
      try (Lease unused = one.all(NAMES).acquire(Duration.ofMinutes(1))) {
        for (int i = 0; i < THREADS; i++) {
          int index = i % NAMES.size();
          var lock = (i < THREADS / 2 ? one : other).get(NAMES.get(index));
          Runnable turn =
              () -> {
                started.countDown();
                lock.lock();
                try {
                  int seen = counts[index];
                  pause();
                  counts[index] = seen + 1;
                } finally {
                  lock.unlock();
                }
              };
          turns.add(virtual.submit(turn));
        }
        // Waiters that kept their carriers would stop the rest from starting.
        started.await();
      }
      for (Future<?> turn : turns) {
        turn.get();
      }
    }
    int threads = ManagementFactory.getThreadMXBean().getPeakThreadCount();
    System.out.printf("%d virtual threads took turns on %d platform threads%n", THREADS, threads);
    assertEquals(THREADS, Arrays.stream(counts).sum(), "updates that survived");
    assertTrue(threads < 50 + Runtime.getRuntime().availableProcessors(), threads + " threads");
  }

  private static void pause() {
    try {
      Thread.sleep(1);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
