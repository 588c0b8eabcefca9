package dev.holdfast.lock.local;

import static java.util.Objects.requireNonNull;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Access;
import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Signals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One change to who holds a name and who waits for it. The claims form a ring through their own
 * fields, holders before waiters and each in arrival order, so the table keeps only the first.
 */
final class Occupancy {
  /** To be sent once the change is in the table. */
  final List<Runnable> signals = new ArrayList<>(0);

  private final long now = System.nanoTime();
  private @Nullable LocalClaim first;

  Occupancy(@Nullable LocalClaim first) {
    this.first = first;
  }

  @Nullable LocalClaim first() {
    return first;
  }

  Answer attempt(LocalClaim claim, boolean willWait) {
    // Asked before any change, because it may throw, and the table then keeps its first claim.
    boolean admitted =
        (claim.spec.downgradeOf() instanceof LocalClaim writer && writer.holds(now))
            || claim.spec.access().isAdmittedBehind(() -> accessesAheadOf(claim));
    dropExpired();
    if (admitted) {
      boolean waited = remove(claim);
      insert(claim, firstWaiter());
      claim.grant(now);
      if (waited) {
        wakeNext();
      }
      return new Answer.Granted(claim.spec.timeToLive());
    }
    if (willWait && claim.later == null) {
      insert(claim, null);
    }
    Holder holder = first != null && first.wasGranted() ? first.describe(now) : null;
    return new Answer.Busy(holder, holder == null ? null : holder.timeLeft());
  }

  /** Lazy, since the first one usually settles the matter however long the line is. */
  private Iterator<Access> accessesAheadOf(LocalClaim claim) {
    return new Iterator<>() {
      private @Nullable LocalClaim ahead = first;

      @Override
      public boolean hasNext() {
        while (ahead != null && ahead.wasGranted() && !ahead.holds(now)) {
          ahead = behind(ahead);
        }
        return ahead != null && !ahead.equals(claim);
      }

      @Override
      public Access next() {
        LocalClaim current = requireNonNull(ahead);
        ahead = behind(current);
        return current.spec.access();
      }
    };
  }

  Duration renew(LocalClaim claim, Duration timeToLive) {
    if (!claim.holds(now)) {
      return Duration.ZERO;
    }
    claim.extend(now, timeToLive);
    return timeToLive;
  }

  Release release(LocalClaim claim) {
    if (!remove(claim)) {
      return Release.ABSENT;
    }
    wakeNext();
    return Release.DONE;
  }

  boolean evict(String grant) {
    for (LocalClaim claim = first; claim != null && claim.wasGranted(); claim = behind(claim)) {
      if (claim.spec.id().equals(grant)) {
        Signals evicted = claim.signals;
        signals.add(() -> evicted.lost("it was released by force"));
        return release(claim) == Release.DONE;
      }
    }
    return false;
  }

  List<Holder> holders() {
    dropExpired();
    List<Holder> holders = new ArrayList<>(1);
    for (LocalClaim claim = first; claim != null && claim.wasGranted(); claim = behind(claim)) {
      holders.add(claim.describe(now));
    }
    return holders;
  }

  private void dropExpired() {
    for (LocalClaim claim = first, next; claim != null && claim.wasGranted(); claim = next) {
      next = behind(claim);
      if (!claim.holds(now)) {
        release(claim);
      }
    }
  }

  /** Each waiter that gets in wakes the next, so one signal is enough. */
  private void wakeNext() {
    LocalClaim next = firstWaiter();
    if (next != null) {
      signals.add(next.signals::retry);
    }
  }

  private @Nullable LocalClaim firstWaiter() {
    if (first == null || requireNonNull(first.earlier).wasGranted()) {
      return null;
    }
    LocalClaim claim = first;
    while (claim.wasGranted()) {
      claim = requireNonNull(claim.later);
    }
    return claim;
  }

  private @Nullable LocalClaim behind(LocalClaim claim) {
    return requireNonNull(claim.later).equals(first) ? null : claim.later;
  }

  /** Puts a claim just ahead of another, or with none given, last. */
  private void insert(LocalClaim claim, @Nullable LocalClaim aheadOf) {
    LocalClaim later = aheadOf == null ? first : aheadOf;
    if (later != null) {
      link(requireNonNull(later.earlier), claim);
    }
    link(claim, later == null ? claim : later);
    if (first == null || first.equals(aheadOf)) {
      first = claim;
    }
  }

  private boolean remove(LocalClaim claim) {
    LocalClaim later = claim.later;
    if (later == null) {
      return false;
    }
    if (claim.equals(first)) {
      first = behind(claim);
    }
    link(requireNonNull(claim.earlier), later);
    claim.earlier = null;
    claim.later = null;
    return true;
  }

  private static void link(LocalClaim earlier, LocalClaim later) {
    earlier.later = later;
    later.earlier = earlier;
  }
}
