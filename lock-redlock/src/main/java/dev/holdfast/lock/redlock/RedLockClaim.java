package dev.holdfast.lock.redlock;

import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.redlock.Tally.Vote;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * A claim that holds while a majority of masters have its key: an {@link Election} wins them, each
 * {@link Renewal} keeps them, and a {@link Departure} frees them.
 */
final class RedLockClaim implements Claim {
  private final Seats seats;
  private final Election election;

  RedLockClaim(Masters masters, ClaimSpec wanted, Signals signals) {
    Duration timeToLive = capped(masters, wanted.timeToLive());
    ClaimSpec spec =
        new ClaimSpec(
            wanted.name(),
            wanted.idPrefix(),
            wanted.serial(),
            wanted.access(),
            false,
            timeToLive,
            null);
    Seats writer = wanted.downgradeOf() instanceof RedLockClaim parent ? parent.seats : null;
    this.seats = new Seats(masters, spec, writer, signals);
    this.election = new Election(seats, timeToLive);
  }

  /** No key may outlive the lease that the masters have on record, which sets the quarantine. */
  private static Duration capped(Masters masters, Duration wanted) {
    Duration lease = masters.settings.lease();
    return wanted.compareTo(lease) > 0 ? lease : wanted;
  }

  @Override
  public CompletableFuture<Answer> attempt(boolean willWait) {
    return election.attempt(willWait);
  }

  @Override
  public CompletableFuture<Duration> renew(Duration timeToLive) {
    return Renewal.of(seats, capped(seats.masters, timeToLive));
  }

  /**
   * The largest number that the voters gave. Once a majority has stored it under our key, the next
   * holder's majority includes a master that counts on from it.
   */
  @Override
  public CompletableFuture<Long> number() {
    long number = election.number();
    return seats
        .confirm(number)
        .agreement((master, stored) -> stored ? Vote.YES : Vote.SPOILT, "stored the token")
        .thenApply(stored -> number);
  }

  @Override
  public CompletableFuture<Release> release() {
    election.onRelease();
    return Departure.of(seats, election.number() != 0);
  }
}
