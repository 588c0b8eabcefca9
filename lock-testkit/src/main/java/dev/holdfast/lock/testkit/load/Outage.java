package dev.holdfast.lock.testkit.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.LockUnavailableException;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/** The client of {@link LoadChecks#anOutageBuildsNoQueue}. */
final class Outage {
  static final String BREAK = "break the store";
  static final String MEND = "mend the store";

  private static final int CALLERS = 1_000;

  /** So many that keeping 200 bytes for each would exceed {@link #NOISE}. */
  private static final int FEWEST_CALLS = 6_000;

  private static final long NOISE = 1 << 20;
  private static final Duration WAIT = Duration.ofMillis(50);

  private final LockFactory locks;
  private int calls;

  private Outage(LockFactory locks) {
    this.locks = locks;
  }

  public static void main(String[] arguments) throws Exception {
    BufferedReader test = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    long span = SECONDS.toNanos(Long.parseLong(arguments[1]));
    try (LockFactory locks = open(arguments[0])) {
      locks.get("before").acquire(Duration.ofMinutes(1)).close();
      System.out.println(BREAK);
      test.readLine();
      Outage outage = new Outage(locks);
      long early = outage.heapAfterCalling(span / 4, CALLERS);
      long late = outage.heapAfterCalling(span - span / 4, FEWEST_CALLS);
      System.out.println(MEND);
      test.readLine();
      locks.get("after").acquire(Duration.ofMinutes(1)).close();
      System.out.printf(
          "%d calls failed, and the heap went from %d to %d kB%n",
          outage.calls, early >> 10, late >> 10);
      assertTrue(late - early < NOISE, "the heap grew by " + (late - early) + " bytes");
    }
  }

  /** A cold JVM may need more than the short timeout to connect. */
  private static LockFactory open(String url) {
    for (int triesLeft = 30; ; triesLeft--) {
      try {
        return LockFactory.open(url);
      } catch (LockUnavailableException e) {
        if (triesLeft == 0) {
          throw e;
        }
      }
    }
  }

  private long heapAfterCalling(long span, int fewest) throws InterruptedException {
    long start = System.nanoTime();
    for (int enough = calls + fewest; calls < enough || System.nanoTime() - start < span; ) {
      callTogether();
      Thread.sleep(WAIT.toMillis());
    }
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private void callTogether() {
    for (CompletableFuture<?> call : Stream.generate(this::call).limit(CALLERS).toList()) {
      Throwable failure = assertThrows(CompletionException.class, call::join).getCause();
      assertInstanceOf(LockUnavailableException.class, failure);
    }
  }

  private CompletableFuture<?> call() {
    String name = "outage:" + calls;
    return switch (calls++ % 6) {
      case 0 -> locks.get(name).acquireAsync(WAIT);
      case 1 -> locks.get("outage").acquireAsync(WAIT);
      case 2 ->
          locks
              .get(name, LockOptions.defaults().withFixedLease(Duration.ofSeconds(1)))
              .acquireAsync(Duration.ZERO);
      case 3 -> locks.readWrite(name).readLock().acquireAsync(WAIT);
      case 4 -> locks.all(List.of(name, name + "b")).acquireAsync(WAIT);
      default -> locks.claimTick(name, Instant.EPOCH);
    };
  }
}
