package dev.holdfast.lock.redlock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.redlock.Seat.Left;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Releases a claim on every master. The caller waits until a majority is free. The rest are retried
 * behind its back, since a key left on a minority would block the name if another master failed.
 */
final class Departure {
  private static final long FIRST_RETRY = MILLISECONDS.toNanos(100);

  private final Seats seats;
  private final Masters masters;
  private final boolean wasGranted;
  private final Poll<Left> poll;

  private Departure(Seats seats, boolean wasGranted) {
    this.seats = seats;
    this.masters = seats.masters;
    this.wasGranted = wasGranted;
    this.poll = seats.release(wasGranted);
  }

  static CompletableFuture<Release> of(Seats seats, boolean wasGranted) {
    Departure departure = new Departure(seats, wasGranted);
    return departure.poll.<Release>judgedBy(departure::judge).thenApply(departure::sweep);
  }

  private @Nullable Release judge() {
    if (poll.allAnswered()
        || poll.count((master, left) -> left != Left.UNASKED) >= masters.majority) {
      int gone = wasGranted ? poll.count((master, left) -> left == Left.GONE) : 0;
      if (gone >= masters.majority) {
        return Release.ABSENT;
      }
      boolean mayProveLost = gone + poll.pending() >= masters.majority;
      return mayProveLost && !poll.isOverAfter(masters.grace) ? null : Release.DONE;
    } else if (!wasGranted) {
      return poll.isOverAfter(masters.grace) ? Release.DONE : null;
    } else if (poll.isOver()) {
      throw poll.noMajority(List.of());
    }
    return null;
  }

  private Release sweep(Release verdict) {
    for (int i = 0; i < seats.all.size(); i++) {
      retryIfUnsure(seats.all.get(i), poll.asked.get(i), FIRST_RETRY);
    }
    return verdict;
  }

  /** Gives up after a lease, when the key has expired anyway. */
  private void retryIfUnsure(Seat seat, CompletableFuture<Left> release, long delay) {
    var unused =
        release.handle(
            (left, failure) -> {
              if ((failure != null || left == Left.UNSETTLED)
                  && System.nanoTime() - poll.sentAt < masters.settings.lease().toNanos()) {
                var unusedAlarm =
                    masters.schedule(() -> retryIfUnsure(seat, seat.release(), 2 * delay), delay);
              }
              return null;
            });
  }
}
