package dev.holdfast.lock.redlock;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Failures;
import dev.holdfast.lock.redlock.Tally.Outcome;
import dev.holdfast.lock.redlock.Tally.Vote;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One question put to every master, and the answers so far. A judge runs under this monitor, so
 * that it sees one state throughout, and must take no other. Verdicts are delivered outside it.
 */
final class Poll<T> {
  final long sentAt;
  final List<CompletableFuture<T>> asked;
  private final Masters masters;

  // Guarded by this.
  private final List<@Nullable T> answers;
  private final List<Throwable> failures = new ArrayList<>(0);
  private int answered;
  private boolean decided;
  private boolean stragglersGivenUp;
  private @Nullable Future<?> stragglerAlarm;
  private long givesUpAt;
  private Runnable review = () -> {};

  Poll(Masters masters, List<CompletableFuture<T>> asked, long sentAt) {
    this.masters = masters;
    this.asked = asked;
    this.sentAt = sentAt;
    this.answers = new ArrayList<>(Collections.nCopies(asked.size(), null));
  }

  /**
   * Completes as soon as the {@link Tally} is final or the stragglers are given up, never with
   * {@code OPEN} or {@code CLOSE}.
   *
   * @param grace how long a close vote waits for stragglers before it counts as split
   */
  CompletableFuture<Outcome> vote(BiFunction<Master, T, Vote> ballot, long grace) {
    return judgedBy(
        () -> {
          Outcome outcome = tally(ballot).outcome();
          if (outcome == Outcome.CLOSE) {
            return isOverAfter(grace) ? Outcome.SPLIT : null;
          }
          if (outcome == Outcome.OPEN) {
            return stragglersGivenUp ? Outcome.NO_QUORUM : null;
          }
          return outcome;
        });
  }

  /** Completes with what a majority said, and fails if none agrees. */
  CompletableFuture<Boolean> agreement(BiFunction<Master, T, Vote> ballot, String whatYesMeans) {
    return vote(ballot, masters.grace)
        .thenApply(
            outcome -> {
              if (outcome == Outcome.WON || outcome == Outcome.REFUSED) {
                return outcome == Outcome.WON;
              }
              throw noMajority(List.of(tally(ballot).yes() + " " + whatYesMeans));
            });
  }

  private synchronized Tally tally(BiFunction<Master, T, Vote> ballot) {
    int yes = 0;
    int no = 0;
    for (int i = 0; i < answers.size(); i++) {
      T answer = answers.get(i);
      Vote vote = answer == null ? null : ballot.apply(masters.all.get(i), answer);
      yes += vote == Vote.YES ? 1 : 0;
      no += vote == Vote.NO ? 1 : 0;
    }
    return new Tally(asked.size(), yes, no, failures.size() + answered - yes - no);
  }

  /**
   * Consults the judge at each answer, from when half of the masters have been heard, until it
   * gives a verdict or throws. It must do either once the poll {@linkplain #isOver is over}.
   */
  <R> CompletableFuture<R> judgedBy(Supplier<@Nullable R> judge) {
    CompletableFuture<R> verdict = new CompletableFuture<>();
    Runnable thisReview = () -> review(judge, verdict);
    review = thisReview;
    for (int i = 0; i < asked.size(); i++) {
      int master = i;
      var unused =
          asked
              .get(i)
              .handle(
                  (answer, failure) -> {
                    if (record(master, answer, failure)) {
                      thisReview.run();
                    }
                    return null;
                  });
    }
    return verdict;
  }

  /** Returns whether the judge should look. */
  private synchronized boolean record(int master, T answer, @Nullable Throwable failure) {
    if (failure == null) {
      answers.set(master, answer);
      answered++;
    } else {
      failures.add(Failures.unwrap(failure));
    }
    return !decided && pending() < masters.majority;
  }

  private <R> void review(Supplier<@Nullable R> judge, CompletableFuture<R> verdict) {
    R decision;
    try {
      decision = decide(judge);
    } catch (RuntimeException e) {
      verdict.completeExceptionally(e);
      return;
    }
    if (decision != null) {
      verdict.complete(decision);
    }
  }

  private synchronized <R> @Nullable R decide(Supplier<@Nullable R> judge) {
    if (decided) {
      return null;
    }
    // Set first, because a judge that throws has decided too.
    decided = true;
    R decision = judge.get();
    decided = decision != null;
    if (decided) {
      cancelAlarm();
    }
    return decision;
  }

  synchronized int count(BiPredicate<Master, T> test) {
    return tally((master, answer) -> test.test(master, answer) ? Vote.YES : Vote.NO).yes();
  }

  /** Returns a bare majority of masters whose answers pass the test, or nobody. */
  synchronized List<Master> majorityWith(BiPredicate<Master, T> test) {
    List<Master> passed = new ArrayList<>(masters.majority);
    for (int i = 0; i < answers.size() && passed.size() < masters.majority; i++) {
      T answer = answers.get(i);
      if (answer != null && test.test(masters.all.get(i), answer)) {
        passed.add(masters.all.get(i));
      }
    }
    return passed.size() == masters.majority ? passed : List.of();
  }

  synchronized List<T> answers() {
    return answers.stream().filter(Objects::nonNull).toList();
  }

  synchronized boolean isDecided() {
    return decided;
  }

  synchronized int pending() {
    return asked.size() - answered - failures.size();
  }

  synchronized boolean allAnswered() {
    return answered == asked.size();
  }

  /**
   * Says whether no more answers will be waited for.
   *
   * @throws LockException if so many masters failed that no majority can answer
   */
  synchronized boolean isOver() {
    if (asked.size() - failures.size() < masters.majority) {
      throw noMajority(List.of());
    }
    return stragglersGivenUp || pending() == 0;
  }

  /** As {@link #isOver}, which it will be at most this long after a majority has answered. */
  synchronized boolean isOverAfter(long grace) {
    boolean over = isOver();
    if (!over && answered >= masters.majority) {
      giveUpWithin(grace);
    }
    return over;
  }

  /**
   * Stops waiting for more answers after this long, unless an earlier call ends the wait sooner.
   */
  synchronized void giveUpWithin(long delay) {
    long time = System.nanoTime() + delay;
    if (stragglerAlarm != null && time - givesUpAt >= 0) {
      return;
    }
    cancelAlarm();
    givesUpAt = time;
    stragglerAlarm = masters.schedule(this::giveUpOnStragglers, delay);
  }

  private void cancelAlarm() {
    if (stragglerAlarm != null) {
      stragglerAlarm.cancel(false);
    }
  }

  private void giveUpOnStragglers() {
    synchronized (this) {
      stragglersGivenUp = true;
    }
    review.run();
  }

  /** Returns the error for a poll that ended without a majority, with whatever else is known. */
  synchronized LockException noMajority(List<String> remarks) {
    for (Throwable failure : failures) {
      if (failure instanceof LockConfigurationException wrong) {
        return wrong;
      }
    }
    List<String> reasons = new ArrayList<>(remarks);
    failures.forEach(failure -> reasons.add(String.valueOf(failure.getMessage())));
    for (int i = 0; stragglersGivenUp && i < asked.size(); i++) {
      if (!asked.get(i).isDone()) {
        reasons.add(masters.all.get(i).address + " has not answered");
      }
    }

    return new LockUnavailableException(
        "no majority of %d of the %d masters agreed: %s"
            .formatted(masters.majority, asked.size(), String.join("; ", reasons)));
  }
}
