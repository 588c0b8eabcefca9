package dev.holdfast.lock.redlock;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Failures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One question put to every master, and the answers so far. */
final class Poll<T> {
  /** Looks at the answers after each one. Once the poll is over, it must decide or throw. */
  interface Judge<T, R> {
    @Nullable R decide(Poll<T> poll);
  }

  /** Picks out answers. */
  interface Test<T> {
    boolean passes(int master, T answer);
  }

  final long sentAt;
  final List<CompletableFuture<T>> asked;
  private final Masters masters;

  // Guarded by this. A snapshot, so that a judge sees one state throughout.
  private final List<@Nullable T> answers;
  private final List<Throwable> failures = new ArrayList<>(0);
  private int answered;
  private boolean decided;
  private boolean stragglersGivenUp;
  private @Nullable Future<?> stragglerAlarm;
  private Runnable review = () -> {};

  Poll(Masters masters, List<CompletableFuture<T>> asked, long sentAt) {
    this.masters = masters;
    this.asked = asked;
    this.sentAt = sentAt;
    this.answers = new ArrayList<>(Collections.nCopies(asked.size(), null));
  }

  <R> CompletableFuture<R> judgedBy(Judge<T, R> judge) {
    CompletableFuture<R> verdict = new CompletableFuture<>();
    review = () -> review(judge, verdict);
    for (int i = 0; i < asked.size(); i++) {
      int master = i;
      var unused =
          asked
              .get(i)
              .handle(
                  (answer, failure) -> {
                    record(master, answer, failure);
                    review.run();
                    return null;
                  });
    }
    return verdict;
  }

  private synchronized void record(int master, T answer, @Nullable Throwable failure) {
    if (failure == null) {
      answers.set(master, answer);
      answered++;
    } else {
      failures.add(Failures.unwrap(failure));
    }
  }

  private <R> void review(Judge<T, R> judge, CompletableFuture<R> verdict) {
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

  private synchronized <R> @Nullable R decide(Judge<T, R> judge) {
    if (decided) {
      return null;
    }
    decided = true;
    R decision = judge.decide(this);
    decided = decision != null;
    if (decided && stragglerAlarm != null) {
      stragglerAlarm.cancel(false);
    }
    return decision;
  }

  // The rest is for judges, which run under this poll's monitor.

  int count(Test<T> test) {
    int count = 0;
    for (int i = 0; i < answers.size(); i++) {
      T answer = answers.get(i);
      count += answer != null && test.passes(i, answer) ? 1 : 0;
    }
    return count;
  }

  List<T> answers() {
    return answers.stream().filter(Objects::nonNull).toList();
  }

  boolean hasMajority(Test<T> test) {
    return count(test) >= masters.majority;
  }

  boolean majorityAnswered() {
    return answered >= masters.majority;
  }

  /** Says whether no more answers will be waited for. */
  boolean isOver() {
    return stragglersGivenUp
        || answered + failures.size() == asked.size()
        || masters.vetoes(failures.size());
  }

  boolean allAnswered() {
    return answered == asked.size();
  }

  /** Ends the poll soon after a majority has answered, so that a frozen master holds nobody up. */
  void giveStragglers(Duration grace) {
    if (stragglerAlarm == null && majorityAnswered()) {
      long delay = grace.toNanos() + 2 * (System.nanoTime() - sentAt);
      stragglerAlarm = masters.all.get(0).store.schedule(this::giveUpOnStragglers, delay);
    }
  }

  private void giveUpOnStragglers() {
    synchronized (this) {
      stragglersGivenUp = true;
    }
    review.run();
  }

  /** Returns the error for a poll that ended without a majority, with whatever else is known. */
  LockException noMajority(List<String> remarks) {
    for (Throwable failure : failures) {
      if (failure instanceof LockConfigurationException wrong) {
        return wrong;
      }
    }
    String reasons =
        Stream.concat(remarks.stream(), failures.stream().map(Throwable::getMessage))
            .collect(Collectors.joining("; "));
    return new LockUnavailableException(
        "no majority of %d of the %d masters agreed: %s"
            .formatted(masters.majority, asked.size(), reasons));
  }
}
