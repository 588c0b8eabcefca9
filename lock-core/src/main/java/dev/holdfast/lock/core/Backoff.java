package dev.holdfast.lock.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.ThreadLocalRandom;

/** Delays between retries: doubling, and spread out so that clients do not return in step. */
final class Backoff {
  private static final long FIRST = MILLISECONDS.toNanos(10);

  private Backoff() {}

  static long delay(int earlierFailures, long longest) {
    long delay = Math.min(FIRST << Math.min(earlierFailures, 20), longest);
    return ThreadLocalRandom.current().nextLong(delay / 2, delay + 1);
  }
}
