package dev.holdfast.lock.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.core.spi.Pump;
import java.util.concurrent.CompletableFuture;

/**
 * Lets a waiter yield for a moment before it parks, since parking and waking a thread costs as much
 * as a round trip to a nearby store. It yields rather than spins because the thread that brings the
 * answer may need this very core. Between yields it works the store's {@link Pump}.
 *
 * <p>A lone waiter goes on for a short time. One in a crowd gets a fixed number of yields: where
 * the cores are busy with other waiters, these span a whole batch, and where they are idle, they
 * are over in microseconds. When yielding keeps failing, or hands the core to long work, all
 * waiters just park for a while. Updates of the score may race, which only blurs it.
 */
final class Yielding {
  private static final long LONGEST_ALONE = 150_000;

  /** One that pumps takes the place of an I/O thread, so it costs no second core. */
  private static final long LONGEST_PUMPING = 300_000;

  private static final int MOST_IN_A_CROWD = 24;
  private static final long TOO_SLOW = 1_200_000;
  private static final long SHORTEST_REST = MILLISECONDS.toNanos(50);
  private static final long LONGEST_REST = MILLISECONDS.toNanos(800);

  /** A low start keeps failed trials cheap, and a high top lets one GC pause go by. */
  private static final int FIRST_SCORE = 128;

  private static final int FULL_SCORE = 4_096;

  /** A success earns one point, so a crowd goes on while three waits in four end in time. */
  private static final int PENALTY_IN_A_CROWD = 3;

  private static final int LEAST_PENALTY_ALONE = 8;

  private static int score = FIRST_SCORE;
  private static long nextRest = SHORTEST_REST;
  private static volatile long restUntil = System.nanoTime();

  private Yielding() {}

  @SuppressWarnings("ThreadPriorityCheck")
  static void whileItPays(CompletableFuture<?> future, boolean alone, Pump pump) {
    long start = System.nanoTime();
    if (start - restUntil < 0) {
      return;
    }
    long longest = pump.equals(Pump.NONE) ? LONGEST_ALONE : LONGEST_PUMPING;
    long spent = 0;
    for (int yields = 0;
        !future.isDone()
            && spent < TOO_SLOW
            && (alone ? spent < longest : yields < MOST_IN_A_CROWD);
        yields++) {
      pump.stroke();
      if (!future.isDone()) {
        Thread.yield();
      }
      spent = System.nanoTime() - start;
    }
    if (future.isDone() && spent < TOO_SLOW) {
      onSuccess();
    } else {
      onFailure(alone ? Math.max(LEAST_PENALTY_ALONE, score / 4) : PENALTY_IN_A_CROWD);
    }
  }

  private static void onSuccess() {
    if (score < FULL_SCORE) {
      score++;
      nextRest = SHORTEST_REST;
    }
  }

  /** Where the store is always too far away, the trials become rare. */
  private static void onFailure(int penalty) {
    score -= penalty;
    if (score < 0) {
      score = FIRST_SCORE;
      restUntil = System.nanoTime() + nextRest;
      nextRest = Math.min(2 * nextRest, LONGEST_REST);
    }
  }
}
