package dev.holdfast.lock.testkit.load;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The client of {@link LoadChecks#closedFactoriesLeakNothing}. */
final class Churn {
  private static final Duration WAIT = Duration.ofMinutes(1);

  /** What the JVM and client libraries start once for all, such as the JDK's own timer. */
  private static final int SHARED_THREADS = 3;

  private Churn() {}

  public static void main(String[] arguments) throws InterruptedException {
    int factories = Integer.parseInt(arguments[1]);
    assertTrue(factories > SHARED_THREADS, "too few factories to show a leak");
    int threadsBefore = threads().size();
    // The first use opens jars and the like, which stay open.
    use(arguments[0]);
    long filesBefore = openFiles();
    for (int i = 0; i < factories; i++) {
      use(arguments[0]);
    }
    long start = System.nanoTime();
    while (threads().size() > threadsBefore + SHARED_THREADS || openFiles() > filesBefore) {
      assertTrue(
          System.nanoTime() - start < SECONDS.toNanos(30),
          () ->
              "%d more open files, and threads %s".formatted(openFiles() - filesBefore, threads()));
      Thread.sleep(50);
    }
    System.out.printf(
        "%d factories took threads from %d to %d, and open files from %d to %d%n",
        factories, threadsBefore, threads().size(), filesBefore, openFiles());
  }

  /** Has a writer wait for a reader, which starts whatever a factory starts only on demand. */
  private static void use(String url) throws InterruptedException {
    try (LockFactory locks = LockFactory.open(url)) {
      Lock writer = locks.get("churn");
      CompletableFuture<Lease> next;
      try (Lease unused = locks.readWrite("churn").readLock().acquire(WAIT)) {
        next = writer.acquireAsync(WAIT);
        assertTrue(writer.isLocked());
      }
      next.join().close();
    }
  }

  private static List<String> threads() {
    return Thread.getAllStackTraces().keySet().stream().map(Thread::getName).toList();
  }

  private static long openFiles() {
    return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getOpenFileDescriptorCount();
  }
}
