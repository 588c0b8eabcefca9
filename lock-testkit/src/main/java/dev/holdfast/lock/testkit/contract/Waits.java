package dev.holdfast.lock.testkit.contract;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.testkit.Polling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.awaitility.core.ThrowingRunnable;

/** Waiting, in a way that a busy machine does not break. */
final class Waits {
  /** For what must happen in the end. A passing test never waits this long. */
  static final Duration PATIENCE = Duration.ofSeconds(45);

  /** Added to every promised deadline, for a machine that runs our threads late. */
  static final Duration SLACK = Duration.ofMillis(1500);

  /** A wait that is meant to run out, or a pause in which something must not happen. */
  static final Duration MOMENT = Duration.ofMillis(300);

  private Waits() {}

  /** Returns the future's value, or throws the exception that it failed with. */
  static <T> T result(Future<T> future) throws Exception {
    try {
      return future.get(PATIENCE.toNanos(), NANOSECONDS);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof Exception cause ? cause : e;
    } catch (TimeoutException e) {
      throw new AssertionError("Still waiting after " + PATIENCE + " for " + future, e);
    }
  }

  static <T> List<T> results(List<? extends Future<T>> futures) throws Exception {
    List<T> values = new ArrayList<>();
    for (Future<T> future : futures) {
      values.add(result(future));
    }
    return values;
  }

  static void eventually(ThrowingRunnable assertion) {
    Polling.await().atMost(PATIENCE).untilAsserted(assertion);
  }

  static void sleep(Duration time) throws InterruptedException {
    NANOSECONDS.sleep(time.toNanos());
  }

  static Duration since(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }
}
