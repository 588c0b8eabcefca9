package dev.holdfast.lock.redlock;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.redis.wire.RedisClaim;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The quorum rule: a claim holds while a majority of masters have its key.
 *
 * <p>A master that restarted has forgotten its keys, so its vote for a <em>new</em> holder counts
 * only after the quarantine. A <em>valid</em> holder may put its key back and count it much sooner,
 * which carries a long hold through a rolling restart. The only danger there is a rival whose round
 * has a vote from before the restart and ends after the refill. So a round counts only if it ends
 * within {@link #LONGEST_ROUND}, and a refilled master only once it has been up for that long.
 */
final class RedLockClaim implements Claim {
  private static final long LONGEST_ROUND = SECONDS.toNanos(1);
  private static final Duration WAITER_GRACE = Duration.ofMillis(5);
  private static final Duration LAST_WORD_GRACE = Duration.ofMillis(100);
  private static final long LONGEST_SPLIT_DELAY = MILLISECONDS.toNanos(200);

  /** A master's answer to a renewal. */
  private enum Kept {
    YES,
    /** It had our key, and no longer does. */
    GONE,
    /** It never had our key, and still will not take it. */
    REFUSED
  }

  private final Masters masters;
  private final Duration timeToLive;
  private final List<Seat> seats = new ArrayList<>();

  // Guarded by this.
  private int round;
  private boolean released;

  private volatile int splits;
  private volatile long number;

  RedLockClaim(Masters masters, ClaimSpec spec, Signals signals) {
    this.masters = masters;
    this.timeToLive = capped(spec.timeToLive());
    // Every master orders its queue by this, so that waiters do not each win a different minority.
    long arrival = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    for (Master master : masters.all) {
      Claim writer =
          spec.downgradeOf() instanceof RedLockClaim parent
              ? parent.seats.get(seats.size()).claim
              : null;
      seats.add(
          new Seat(
              master,
              new ClaimSpec(spec.name(), spec.id(), spec.access(), false, timeToLive, writer),
              signals,
              arrival));
    }
  }

  /**
   * No key may outlive the lease that the masters have on record, or the quarantine is too short.
   */
  private Duration capped(Duration wanted) {
    Duration lease = masters.settings.lease();
    return wanted.compareTo(lease) > 0 ? lease : wanted;
  }

  @Override
  public CompletableFuture<Answer> attempt(boolean willWait) {
    Poll<Answer> poll;
    int thisRound;
    synchronized (this) {
      if (released) {
        return failedFuture(new LockUnavailableException("the claim was withdrawn"));
      }
      thisRound = ++round;
      seats.forEach(Seat::releaseLeftovers);
      poll = masters.ask(i -> noting(seats.get(i), claim -> claim.attempt(willWait)));
    }
    return poll.<Answer>judgedBy(votes -> tally(votes, willWait))
        .whenComplete(
            (answer, failure) -> {
              if (!(answer instanceof Answer.Granted)) {
                giveBack(poll, thisRound);
              }
            });
  }

  private static CompletableFuture<Answer> noting(
      Seat seat, Function<RedisClaim, CompletableFuture<Answer>> call) {
    RedisClaim claim = seat.claim;
    return call.apply(claim)
        .thenApply(
            answer -> {
              if (claim.equals(seat.claim)) {
                seat.granted = answer instanceof Answer.Granted;
              }
              return answer;
            });
  }

  private @Nullable Answer tally(Poll<Answer> poll, boolean willWait) {
    if (!poll.majorityAnswered() && !poll.isOver()) {
      return null;
    }
    long quarantine = masters.quarantine();
    if (poll.hasMajority(
        (i, vote) ->
            vote instanceof Answer.Granted
                && masters.all.get(i).uptimeAt(poll.sentAt) >= quarantine)) {
      if (System.nanoTime() - poll.sentAt > LONGEST_ROUND) {
        throw poll.noMajority(List.of("their votes took over a second to gather"));
      }
      for (Seat seat : seats) {
        number = Math.max(number, seat.claim.number().join());
      }
      return new Answer.Granted(timeToLive);
    }
    int refusals = poll.count((i, vote) -> vote instanceof Answer.Busy);
    if (refusals > 0 && poll.majorityAnswered()) {
      if (masters.vetoes(refusals) || poll.isOver()) {
        return refusal(poll, refusals);
      }
      poll.giveStragglers(willWait ? WAITER_GRACE : LAST_WORD_GRACE);
    } else if (poll.isOver()) {
      throw poll.noMajority(quarantined(quarantine));
    }
    return null;
  }

  private Answer refusal(Poll<Answer> poll, int refusals) {
    Holder holder = null;
    Duration changesIn = timeToLive;
    for (Answer vote : poll.answers()) {
      if (vote instanceof Answer.Busy busy) {
        holder = holder == null ? busy.holder() : holder;
        Duration soonest = busy.changesIn();
        changesIn = soonest != null && soonest.compareTo(changesIn) < 0 ? soonest : changesIn;
      }
    }
    int earlierSplits = splits;
    splits = refusals < masters.majority ? earlierSplits + 1 : 0;
    if (refusals < masters.majority) {
      // A split vote: nobody may have won, so try again, but not in step with the others.
      long longest =
          Math.min(MILLISECONDS.toNanos(2) << Math.min(earlierSplits, 10), LONGEST_SPLIT_DELAY);
      changesIn = Duration.ofNanos(ThreadLocalRandom.current().nextLong(longest));
    }
    return new Answer.Busy(holder == null ? null : RedLockStore.shared(holder), changesIn);
  }

  private List<String> quarantined(long quarantine) {
    long now = System.nanoTime();
    return masters.all.stream()
        .filter(master -> master.facts != null && master.uptimeAt(now) < quarantine)
        .map(
            master ->
                "%s started lately and grants nothing for another %d ms"
                    .formatted(
                        master.address, NANOSECONDS.toMillis(quarantine - master.uptimeAt(now))))
        .toList();
  }

  /** Returns the votes of a lost round, late ones too, unless a newer round is counting on them. */
  private void giveBack(Poll<Answer> poll, int lostRound) {
    for (int i = 0; i < seats.size(); i++) {
      Seat seat = seats.get(i);
      var unused =
          poll.asked
              .get(i)
              .thenAccept(
                  vote -> {
                    synchronized (this) {
                      if (vote instanceof Answer.Granted && round == lostRound && !released) {
                        seat.vacate();
                      }
                    }
                  });
    }
  }

  @Override
  public CompletableFuture<Duration> renew(Duration wanted) {
    Duration promised = capped(wanted);
    Poll<Kept> poll;
    synchronized (this) {
      poll = masters.ask(i -> keep(seats.get(i), promised));
    }
    return poll.<Duration>judgedBy(
            votes -> {
              if (votes.hasMajority(
                  (i, kept) ->
                      kept == Kept.YES
                          && masters.all.get(i).uptimeAt(votes.sentAt) >= LONGEST_ROUND)) {
                return promised;
              } else if (masters.vetoes(votes.count((i, kept) -> kept == Kept.GONE))) {
                return Duration.ZERO;
              } else if (votes.isOver()) {
                throw votes.noMajority(
                    List.of(votes.count((i, kept) -> kept == Kept.YES) + " have the key"));
              }
              return null;
            })
        .thenApply(
            renewed -> {
              if (!renewed.isZero()) {
                refillGone(poll, promised);
              }
              return renewed;
            });
  }

  private static CompletableFuture<Kept> keep(Seat seat, Duration timeToLive) {
    return seat.granted
        ? seat.claim.renew(timeToLive).thenApply(kept -> kept.isZero() ? Kept.GONE : Kept.YES)
        : noting(seat, claim -> claim.refill(timeToLive))
            .thenApply(answer -> answer instanceof Answer.Granted ? Kept.YES : Kept.REFUSED);
  }

  /** Only after a majority has confirmed the hold, or a forced release would be quietly undone. */
  private void refillGone(Poll<Kept> poll, Duration promised) {
    for (int i = 0; i < seats.size(); i++) {
      Seat seat = seats.get(i);
      var unused =
          poll.asked
              .get(i)
              .thenAccept(
                  kept -> {
                    synchronized (this) {
                      if (kept == Kept.GONE && seat.granted && !released) {
                        seat.granted = false;
                        var unusedRefill = keep(seat, promised);
                      }
                    }
                  });
    }
  }

  /**
   * The largest number that the voters gave. Once a majority has stored it under our key, the next
   * holder's majority includes a master that counts on from it.
   */
  @Override
  public CompletableFuture<Long> number() {
    long agreed = number;
    return masters
        .ask(i -> seats.get(i).claim.confirm(agreed))
        .judgedBy(
            votes -> {
              if (votes.hasMajority((i, stored) -> stored)) {
                return agreed;
              } else if (votes.isOver()) {
                throw votes.noMajority(
                    List.of(votes.count((i, stored) -> stored) + " stored the token"));
              }
              return null;
            });
  }

  @Override
  public CompletableFuture<Release> release() {
    boolean[] reached = new boolean[seats.size()];
    Poll<Release> poll;
    synchronized (this) {
      released = true;
      poll =
          masters.ask(
              i -> {
                reached[i] = seats.get(i).leave();
                return seats.get(i).release();
              });
    }
    return poll.judgedBy(votes -> judgeRelease(votes, reached));
  }

  /** A master that was never reached has nothing of ours, but says nothing of being up. */
  private @Nullable Release judgeRelease(Poll<Release> poll, boolean[] reached) {
    boolean freed = poll.allAnswered() || poll.hasMajority((i, answer) -> reached[i]);
    if (!freed) {
      if (poll.isOver()) {
        throw poll.noMajority(List.of());
      }
      return null;
    }
    if (poll.count((i, answer) -> answer == Release.UNSETTLED) > 0) {
      return Release.UNSETTLED;
    } else if (number == 0 || poll.count((i, answer) -> answer == Release.DONE) > 0) {
      return Release.DONE;
    }
    poll.giveStragglers(LAST_WORD_GRACE);
    return poll.isOver() ? Release.ABSENT : null;
  }
}
