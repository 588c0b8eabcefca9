package dev.holdfast.lock.redlock;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Signals;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One claim's seats on all masters. Whatever can make or remove a key is sent under this monitor,
 * so no key is made after the release, and none that a newer round counts on is given back. Polls
 * are judged outside it.
 */
final class Seats {
  /** A poll of the seats, which the next one supersedes. */
  record Round<T>(Poll<T> poll, int number) {}

  final Masters masters;
  final List<Seat> all;

  // Guarded by this.
  private int rounds;
  private boolean released;
  private @Nullable Poll<Seat.Left> departure;

  /** The only masters asked so far, while the others are held back: see {@link HeadStart}. */
  private List<Master> leaders;

  private volatile CompletableFuture<Boolean> othersDue = completedFuture(true);

  Seats(Masters masters, ClaimSpec spec, @Nullable Seats downgradeOf, Signals signals) {
    this.masters = masters;
    this.leaders = masters.headStart.leaders();
    this.all = new ArrayList<>(masters.all.size());
    // Every master orders its queue by this, so that waiters do not each win a different minority.
    Instant now = Instant.now();
    long arrival = now.getEpochSecond() * 1_000_000 + now.getNano() / 1_000;
    for (Master master : masters.all) {
      Claim writer = downgradeOf == null ? null : downgradeOf.all.get(all.size()).claim();
      all.add(new Seat(master, spec, writer, signals, arrival));
    }
  }

  synchronized <T> Round<T> ask(Function<Seat, CompletableFuture<T>> question) {
    if (released) {
      throw new LockUnavailableException("the claim was withdrawn");
    }
    int round = ++rounds;
    if (round > 1) {
      leaders = List.of();
    }
    return new Round<>(poll(question, seat -> askLate(round, question, seat)), round);
  }

  /** A question that is no longer worth sending gets no answer. */
  private synchronized <T> CompletableFuture<T> askLate(
      int round, Function<Seat, CompletableFuture<T>> question, Seat seat) {
    if (round != rounds || released) {
      return new CompletableFuture<>();
    }
    leaders = List.of();
    return question.apply(seat);
  }

  private <T> Poll<T> poll(
      Function<Seat, CompletableFuture<T>> question,
      Function<Seat, CompletableFuture<T>> ifHeldBack) {
    if (leaders.isEmpty()) {
      return masters.ask(i -> question.apply(all.get(i)));
    }
    List<Master> first = leaders;
    othersDue = masters.headStart.whenDue();
    return masters.ask(
        i -> {
          Seat seat = all.get(i);
          return first.contains(seat.master)
              ? question.apply(seat)
              : othersDue.thenCompose(due -> ifHeldBack.apply(seat));
        });
  }

  /** Acts on each answer of a round, late ones too, for as long as it is the latest round. */
  <T> void followUp(Round<T> round, BiConsumer<Seat, T> action) {
    for (int i = 0; i < all.size(); i++) {
      Seat seat = all.get(i);
      var unused =
          round
              .poll
              .asked
              .get(i)
              .thenAccept(answer -> ifLatest(round, () -> action.accept(seat, answer)));
    }
  }

  synchronized void ifLatest(Round<?> round, Runnable action) {
    if (round.number == rounds && !released) {
      action.run();
    }
  }

  /** Asks whether each master has our key, and if so makes its later numbers exceed this one. */
  Poll<Boolean> confirm(long number) {
    othersDue.complete(true);
    return masters.ask(i -> all.get(i).claim().confirm(number));
  }

  synchronized Poll<Seat.Left> release(boolean wasGranted) {
    released = true;
    departure = null;
    if (!wasGranted) {
      leaders = List.of();
    }
    departure = poll(Seat::release, this::standInForLeader);
    return departure;
  }

  /**
   * A master that never had the key counts as free if it is up, which matters if a leader is not.
   */
  private synchronized CompletableFuture<Seat.Left> standInForLeader(Seat seat) {
    return departure != null && departure.isDecided()
        ? completedFuture(Seat.Left.UNASKED)
        : seat.claim().confirm(0).thenApply(held -> Seat.Left.CLEAN);
  }
}
