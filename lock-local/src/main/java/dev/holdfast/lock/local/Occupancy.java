package dev.holdfast.lock.local;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Access;
import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Release;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Who holds one name, and who waits for it in what order. Guarded by the store's table. */
final class Occupancy {
  private final Set<LocalClaim> holders = new LinkedHashSet<>(2);
  private final Set<LocalClaim> waiters = new LinkedHashSet<>(2);
  private final List<Runnable> signals = new ArrayList<>(0);

  boolean isEmpty() {
    return holders.isEmpty() && waiters.isEmpty();
  }

  void moveSignalsTo(List<Runnable> outbox) {
    outbox.addAll(signals);
    signals.clear();
  }

  Answer attempt(LocalClaim claim, boolean willWait) {
    long now = System.nanoTime();
    if (admits(claim) || (dropExpired(now) && admits(claim))) {
      boolean waited = waiters.remove(claim);
      holders.add(claim);
      claim.grant(now);
      if (waited) {
        wakeNext();
      }
      return new Answer.Granted(claim.spec.timeToLive());
    }
    if (willWait) {
      waiters.add(claim);
    }
    Holder holder = holders.isEmpty() ? null : holders.iterator().next().describe(now);
    return new Answer.Busy(holder, holder == null ? null : holder.timeLeft());
  }

  private boolean admits(LocalClaim claim) {
    if (isEmpty()
        || (claim.spec.downgradeOf() instanceof LocalClaim writer && holders.contains(writer))) {
      return true;
    }
    Iterable<Access> ahead =
        () ->
            Stream.concat(
                    holders.stream(), waiters.stream().takeWhile(other -> !other.equals(claim)))
                .map(other -> other.spec.access())
                .iterator();
    return claim.spec.access().isAdmittedBehind(ahead);
  }

  Duration renew(LocalClaim claim, Duration timeToLive) {
    long now = System.nanoTime();
    if (!holders.contains(claim) || claim.timeLeft(now) <= 0) {
      return Duration.ZERO;
    }
    claim.extend(now, timeToLive);
    return timeToLive;
  }

  Release release(LocalClaim claim) {
    if (!holders.remove(claim) && !waiters.remove(claim)) {
      return Release.ABSENT;
    }
    wakeNext();
    return Release.DONE;
  }

  boolean evict(String grant) {
    for (LocalClaim claim : holders) {
      if (claim.spec.id().equals(grant)) {
        signals.add(() -> claim.signals.lost("it was released by force"));
        return release(claim) == Release.DONE;
      }
    }
    return false;
  }

  List<Holder> holders() {
    long now = System.nanoTime();
    dropExpired(now);
    return holders.stream().map(claim -> claim.describe(now)).toList();
  }

  private boolean dropExpired(long now) {
    boolean dropped = holders.removeIf(claim -> claim.timeLeft(now) <= 0);
    if (dropped) {
      wakeNext();
    }
    return dropped;
  }

  /** Each waiter that gets in wakes the next, so one signal is enough. */
  private void wakeNext() {
    if (!waiters.isEmpty()) {
      signals.add(waiters.iterator().next().signals::retry);
    }
  }
}
