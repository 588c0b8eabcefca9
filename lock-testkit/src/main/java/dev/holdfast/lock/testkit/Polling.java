package dev.holdfast.lock.testkit;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/**
 * Awaitility, set up for tests that run side by side on a busy machine. A wait lasts a minute at
 * most, polls on the calling thread, and does not fail for an exception in another test's thread.
 */
public final class Polling {
  private Polling() {}

  /** Returns a wait with these settings, to adjust or to give a condition. */
  public static ConditionFactory await() {
    return Awaitility.await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(Duration.ofMinutes(1));
  }

  /** Repeats an assertion until it passes. Any failure but an {@link AssertionError} ends it. */
  public static void eventually(ThrowingRunnable assertion) {
    await().untilAsserted(assertion);
  }

  /** Waits for a condition, through the errors of servers that are not ready or not alive. */
  public static void awaitServers(String what, Callable<Boolean> condition) {
    await().alias(what).ignoreExceptions().pollInterval(Duration.ofMillis(100)).until(condition);
  }
}
