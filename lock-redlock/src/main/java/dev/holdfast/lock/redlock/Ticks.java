package dev.holdfast.lock.redlock;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.redlock.Tally.Outcome;
import dev.holdfast.lock.redlock.Tally.Vote;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Gives a job's tick to the caller that moves its marker on a majority. A marker cannot be given
 * back, so after a split vote nobody would run the tick. Racing callers therefore meet first at one
 * master, the first that answers, and only its winner goes on.
 */
record Ticks(Masters masters, String job, String tick, String caller) {
  CompletableFuture<Boolean> advance() {
    return winsAt(0).thenCompose(won -> won ? winsMajority() : completedFuture(false));
  }

  private CompletableFuture<Boolean> winsAt(int master) {
    if (master > masters.all.size() - masters.majority) {
      return completedFuture(true);
    }
    return advanceOn(master)
        .orTimeout(2 * masters.grace / masters.all.size(), NANOSECONDS)
        .exceptionallyCompose(failure -> winsAt(master + 1));
  }

  private CompletableFuture<Boolean> winsMajority() {
    Poll<Boolean> poll = masters.ask(this::advanceOn);
    return poll.vote((master, ours) -> ours ? Vote.YES : Vote.NO, masters.grace)
        .thenApply(
            outcome -> {
              if (outcome == Outcome.NO_QUORUM) {
                throw poll.noMajority(List.of());
              }
              return outcome == Outcome.WON;
            });
  }

  private CompletableFuture<Boolean> advanceOn(int master) {
    return masters.all.get(master).store.advance(job, tick, caller);
  }
}
