package dev.holdfast.lock.redlock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Spares a minority of masters the holds that are over before their votes could matter. After a
 * hold that brief, the majority that won it is asked first, and the rest a moment later, unless the
 * claim has been released by then. After any other, all are asked at once.
 *
 * <p>To the quorum rule, a request that is held back is one that the network delayed. A token still
 * goes to every master at once. A leader that fails or refuses costs the one delay. Thread-safe.
 */
final class HeadStart {
  /** From the request to the release, so no hold is this brief where the masters are far away. */
  private static final long BRIEF_HOLD = MILLISECONDS.toNanos(1);

  private static final Executor LATER =
      CompletableFuture.delayedExecutor(3, MILLISECONDS, Runnable::run);

  private final Queue<CompletableFuture<Boolean>> heldBack = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean isDue = new AtomicBoolean();
  private volatile List<Master> leaders = List.of();

  /** Returns the majority to ask first, or nobody if all are to be asked at once. */
  List<Master> leaders() {
    return leaders;
  }

  /**
   * Takes note of a claim that has ended or was refused.
   *
   * @param winners the majority that granted its first attempt, or nobody
   */
  void learn(List<Master> winners, long lifetime) {
    leaders = lifetime < BRIEF_HOLD ? winners : List.of();
  }

  /**
   * Returns a future for the moment when a request that is held back must go. One alarm serves all,
   * since setting one for each would cost what is saved.
   */
  CompletableFuture<Boolean> whenDue() {
    CompletableFuture<Boolean> due = new CompletableFuture<>();
    heldBack.add(due);
    if (!isDue.get() && isDue.compareAndSet(false, true)) {
      LATER.execute(this::onDue);
    }
    return due;
  }

  private void onDue() {
    isDue.set(false);
    for (CompletableFuture<Boolean> due; (due = heldBack.poll()) != null; ) {
      due.complete(true);
    }
  }
}
