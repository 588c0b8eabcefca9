package dev.holdfast.lock.redlock;

import dev.holdfast.lock.redlock.Seat.Kept;
import dev.holdfast.lock.redlock.Seats.Round;
import dev.holdfast.lock.redlock.Tally.Vote;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps a holder's majority, and puts its key on the masters that lack it.
 *
 * <p>A refilled master counts long before its quarantine ends, which carries a hold through a
 * rolling restart. That is safe because the engine takes a renewal only while the hold is still
 * valid, when no rival can have won. The one danger is a rival's round that is still open, with a
 * vote which the master forgot in the restart. So a master counts here once it has been up for
 * {@link Election#LONGEST_ROUND}: by then such a round has lost, or must confirm its votes.
 */
final class Renewal {
  private Renewal() {}

  /** Answers zero if a majority has lost the key. */
  static CompletableFuture<Duration> of(Seats seats, Duration timeToLive) {
    Round<Kept> round = seats.ask(seat -> seat.keep(timeToLive));
    Poll<Kept> poll = round.poll();
    return poll.agreement(
            (master, kept) -> ballot(kept, master.uptimeAt(poll.sentAt)), "renewed it")
        .thenApply(
            kept -> {
              if (!kept) {
                return Duration.ZERO;
              }
              refillGone(seats, round, timeToLive);
              return timeToLive;
            });
  }

  private static Vote ballot(Kept kept, long uptime) {
    return switch (kept) {
      case YES -> uptime >= Election.LONGEST_ROUND ? Vote.YES : Vote.SPOILT;
      case GONE -> Vote.NO;
      case REFUSED -> Vote.SPOILT;
    };
  }

  /** Only after a majority has confirmed the hold, or a forced release would be quietly undone. */
  private static void refillGone(Seats seats, Round<Kept> round, Duration timeToLive) {
    seats.followUp(
        round,
        (seat, kept) -> {
          if (kept == Kept.GONE) {
            var unused = seat.refill(timeToLive);
          }
        });
  }
}
