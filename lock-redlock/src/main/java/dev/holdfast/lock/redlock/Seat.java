package dev.holdfast.lock.redlock;

import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.redis.wire.RedisClaim;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * A RedLock claim's presence on one master. Each time that it gives the master up, it goes on under
 * a new id, so that a release which lands late cannot remove a later vote. Guarded by its claim.
 */
final class Seat {
  private final Master master;
  private final ClaimSpec spec;
  private final Signals signals;
  private final long arrival;

  /** Earlier ids whose release is not yet confirmed. */
  private final Queue<RedisClaim> leftovers = new ConcurrentLinkedQueue<>();

  private int generation;
  volatile RedisClaim claim;

  /** Whether the master is known to have granted the current id. */
  volatile boolean granted;

  Seat(Master master, ClaimSpec spec, Signals signals, long arrival) {
    this.master = master;
    this.spec = spec;
    this.signals = signals;
    this.arrival = arrival;
    this.claim = master.store.claim(spec, signals, arrival);
  }

  /** Returns the RedLock claim's id, given the id that one master knows. */
  static String sharedId(String id) {
    return id.split(":", 2)[0];
  }

  /** Starts again under a new id, and releases the old. */
  void vacate() {
    leftovers.add(claim);
    String id = spec.id() + ":" + ++generation;
    claim =
        master.store.claim(
            new ClaimSpec(
                spec.name(), id, spec.access(), false, spec.timeToLive(), spec.downgradeOf()),
            signals,
            arrival);
    granted = false;
    releaseLeftovers();
  }

  void releaseLeftovers() {
    for (RedisClaim old : leftovers) {
      var unused = releaseLeftover(old);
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

  /** Stops the current id, and says whether this master may have anything to release. */
  boolean leave() {
    return claim.leave() || !leftovers.isEmpty();
  }

  CompletableFuture<Release> release() {
    CompletableFuture<Release> all = claim.release();
    for (RedisClaim old : leftovers) {
      all =
          all.thenCombine(
              releaseLeftover(old), (ours, theirs) -> theirs == Release.UNSETTLED ? theirs : ours);
    }
    return all;
  }
}
