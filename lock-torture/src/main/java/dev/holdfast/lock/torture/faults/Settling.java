package dev.holdfast.lock.torture.faults;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/** Waits for servers, through the errors of those that are not ready. */
final class Settling {
  private Settling() {}

  static void await(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .dontCatchUncaughtExceptions()
        .ignoreExceptions()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(200))
        .atMost(Duration.ofMinutes(1))
        .until(condition);
  }
}
