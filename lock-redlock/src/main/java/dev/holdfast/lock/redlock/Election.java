package dev.holdfast.lock.redlock;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.redlock.Seats.Round;
import dev.holdfast.lock.redlock.Tally.Outcome;
import dev.holdfast.lock.redlock.Tally.Vote;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Wins a majority for a new holder. A master that restarted has forgotten its keys, so its yes
 * counts only after the quarantine, when every grant that it forgot has run out.
 */
final class Election {
  /** A longer round is confirmed before it counts. {@link Renewal} says why. */
  static final long LONGEST_ROUND = SECONDS.toNanos(1);

  private static final long FIRST_SPLIT_DELAY = MILLISECONDS.toNanos(2);
  private static final long LONGEST_SPLIT_DELAY = MILLISECONDS.toNanos(200);

  private final Seats seats;
  private final Masters masters;
  private final Duration timeToLive;
  private final long start = System.nanoTime();
  private volatile List<Master> firstWinners = List.of();
  private volatile int splits;
  private volatile long number;

  Election(Seats seats, Duration timeToLive) {
    this.seats = seats;
    this.masters = seats.masters;
    this.timeToLive = timeToLive;
  }

  /** Returns the largest number that the winning voters gave, or zero before a win. */
  long number() {
    return number;
  }

  CompletableFuture<Answer> attempt(boolean willWait) {
    Round<Answer> round = seats.ask(seat -> seat.attempt(willWait));
    Poll<Answer> poll = round.poll();
    // A waiter asks again, so it does not sit on a minority of keys for a master that may be
    // frozen.
    long grace = willWait ? Math.min(2 * splitDelay(), masters.grace) : masters.grace;
    return poll.vote((master, answer) -> ballotInOpenRound(master, answer, poll, grace), grace)
        .thenCompose(outcome -> confirmIfSlow(outcome, poll))
        .thenApply(outcome -> conclude(outcome, round));
  }

  /** Tells the {@link HeadStart} how the claim went. */
  void onRelease() {
    masters.headStart.learn(firstWinners, System.nanoTime() - start);
  }

  /** Once a quarantine ends, a new round is a better hope than a master that may be frozen. */
  private Vote ballotInOpenRound(Master master, Answer answer, Poll<?> round, long grace) {
    Vote vote = ballot(master, answer, round);
    if (vote == Vote.SPOILT) {
      long left = masters.quarantine() - master.uptimeAt(System.nanoTime());
      round.giveUpWithin(Math.max(left, grace));
    }
    return vote;
  }

  private Vote ballot(Master master, Answer answer, Poll<?> round) {
    return answer instanceof Answer.Busy ? Vote.NO : yesUnlessQuarantined(master, round);
  }

  private Vote yesUnlessQuarantined(Master master, Poll<?> round) {
    return master.uptimeAt(round.sentAt) >= masters.quarantine() ? Vote.YES : Vote.SPOILT;
  }

  /** Keys that are still there in a second round were all there at one moment, between the two. */
  private CompletableFuture<Outcome> confirmIfSlow(Outcome outcome, Poll<Answer> round) {
    if (outcome != Outcome.WON || System.nanoTime() - round.sentAt <= LONGEST_ROUND) {
      return completedFuture(outcome);
    }
    return seats
        .confirm(0)
        .vote(
            (master, held) -> held ? yesUnlessQuarantined(master, round) : Vote.SPOILT,
            masters.grace);
  }

  private Answer conclude(Outcome outcome, Round<Answer> round) {
    if (outcome == Outcome.WON) {
      seats.ifLatest(round, this::fixNumber);
      if (round.number() == 1) {
        firstWinners =
            round
                .poll()
                .majorityWith((master, answer) -> ballot(master, answer, round.poll()) == Vote.YES);
      }
      return new Answer.Granted(timeToLive);
    }
    masters.headStart.learn(List.of(), 0);
    seats.followUp(round, Election::giveBack);
    if (outcome == Outcome.NO_QUORUM) {
      throw round.poll().noMajority(reasonsForNoQuorum(round.poll()));
    }
    return refusal(round.poll(), outcome == Outcome.SPLIT);
  }

  private void fixNumber() {
    long largest = 0;
    for (Seat seat : seats.all) {
      largest = Math.max(largest, seat.claim().number().join());
    }
    number = largest;
  }

  private static void giveBack(Seat seat, Answer vote) {
    if (vote instanceof Answer.Granted) {
      seat.vacate();
    }
  }

  private Answer refusal(Poll<Answer> poll, boolean split) {
    Holder holder = null;
    Duration changesIn = timeToLive;
    for (Answer vote : poll.answers()) {
      if (vote instanceof Answer.Busy busy) {
        holder = holder == null ? busy.holder() : holder;
        Duration soonest = busy.changesIn();
        changesIn = soonest != null && soonest.compareTo(changesIn) < 0 ? soonest : changesIn;
      }
    }
    if (split) {
      // Nobody may have won, so try again, but not in step with the others.
      changesIn = Duration.ofNanos(ThreadLocalRandom.current().nextLong(splitDelay()));
    }
    int earlierSplits = splits;
    splits = split ? Math.min(earlierSplits + 1, 10) : 0;
    return new Answer.Busy(holder == null ? null : Census.shared(holder), changesIn);
  }

  private long splitDelay() {
    return Math.min(FIRST_SPLIT_DELAY << splits, LONGEST_SPLIT_DELAY);
  }

  private List<String> reasonsForNoQuorum(Poll<Answer> poll) {
    long quarantine = masters.quarantine();
    long now = System.nanoTime();
    List<String> young =
        masters.all.stream()
            .filter(master -> master.facts != null && master.uptimeAt(poll.sentAt) < quarantine)
            .map(
                master ->
                    "%s started lately and grants nothing for another %d ms"
                        .formatted(
                            master.address,
                            Math.max(0, NANOSECONDS.toMillis(quarantine - master.uptimeAt(now)))))
            .toList();
    boolean wasSlow =
        poll.count((master, vote) -> vote instanceof Answer.Granted) >= masters.majority;
    return young.isEmpty() && wasSlow
        ? List.of("their votes were slow, and could not be confirmed")
        : young;
  }
}
