package dev.holdfast.lock.redlock;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.redis.wire.RedisClaim;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * A RedLock claim's presence on one master. Each time that it gives the master up, it goes on under
 * a new id, so that a release which lands late cannot remove a later vote. {@link Seats} orders the
 * calls.
 */
final class Seat {
  /** A master's answer to a renewal. */
  enum Kept {
    YES,
    /** It had our key, and no longer does. */
    GONE,
    /** It never had our key, and still will not take it. */
    REFUSED
  }

  /** A master's answer to a release. */
  enum Left {
    /** Nothing was ever sent there, so it was not asked, and may well be down. */
    UNASKED,
    CLEAN,
    /** It had our key, and no longer did. */
    GONE,
    /** An attempt that got no answer may still land there. */
    UNSETTLED
  }

  final Master master;
  private final ClaimSpec spec;
  private final @Nullable Claim writer;
  private final Signals signals;
  private final long arrival;

  /** Earlier ids whose release is not yet confirmed. */
  private final Queue<RedisClaim> leftovers = new ConcurrentLinkedQueue<>();

  private int generation;
  private volatile RedisClaim claim;

  /** Names the id, so that an answer about an earlier one says nothing of the current one. */
  private volatile @Nullable RedisClaim granted;

  Seat(Master master, ClaimSpec spec, @Nullable Claim writer, Signals signals, long arrival) {
    this.master = master;
    this.spec = spec;

    this.writer = writer;
    this.signals = signals;
    this.arrival = arrival;
    this.claim = claimAs(spec.idPrefix(), spec.serial());
  }

  private RedisClaim claimAs(String idPrefix, long serial) {
    return master.store.claim(
        new ClaimSpec(
            spec.name(), idPrefix, serial, spec.access(), false, spec.timeToLive(), writer),
        signals,
        arrival);
  }

  /** Returns the RedLock claim's id, given the id that one master knows. */
  static String sharedId(String id) {
    return id.split(":", 2)[0];
  }

  RedisClaim claim() {
    return claim;
  }

  CompletableFuture<Answer> attempt(boolean willWait) {
    releaseLeftovers();
    return noted(claim, claim.attempt(willWait));
  }

  private CompletableFuture<Answer> noted(RedisClaim asker, CompletableFuture<Answer> asked) {
    return asked.thenApply(
        answer -> {
          granted = answer instanceof Answer.Granted ? asker : null;
          return answer;
        });
  }

  /** Starts again under a new id, and releases the old. */
  void vacate() {
    leftovers.add(claim);
    claim = claimAs(spec.id() + ":", ++generation);
    releaseLeftovers();
  }

  CompletableFuture<Kept> keep(Duration timeToLive) {
    return claim.equals(granted)
        ? claim.renew(timeToLive).thenApply(kept -> kept.isZero() ? Kept.GONE : Kept.YES)
        : refill(timeToLive);
  }

  CompletableFuture<Kept> refill(Duration timeToLive) {
    granted = null;
    return noted(claim, claim.refill(timeToLive))
        .thenApply(answer -> answer instanceof Answer.Granted ? Kept.YES : Kept.REFUSED);
  }

  CompletableFuture<Left> release() {
    if (!claim.leave() && leftovers.isEmpty()) {
      return completedFuture(Left.UNASKED);
    }
    CompletableFuture<Left> all = claim.release().thenApply(this::left);
    for (RedisClaim old : leftovers) {
      all =
          all.thenCombine(
              releaseLeftover(old),
              (ours, theirs) -> theirs == Release.UNSETTLED ? Left.UNSETTLED : ours);
    }
    return all;
  }

  private Left left(Release answer) {
    return switch (answer) {
      case DONE -> Left.CLEAN;
      case ABSENT -> claim.equals(granted) ? Left.GONE : Left.CLEAN;
      case UNSETTLED -> Left.UNSETTLED;
    };
  }

  private void releaseLeftovers() {
    if (!leftovers.isEmpty()) {
      leftovers.forEach(
          old -> {
            var unused = releaseLeftover(old);
          });
    }
  }

  private CompletableFuture<Release> releaseLeftover(RedisClaim old) {
    return old.release()
        .thenApply(
            answer -> {
              if (answer != Release.UNSETTLED) {
                leftovers.remove(old);
              }
              return answer;
            });
  }
}
