package dev.holdfast.lock.hazelcast;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.hazelcast.client.HazelcastClientNotActiveException;
import com.hazelcast.client.HazelcastClientOfflineException;
import com.hazelcast.cluster.Member;
import com.hazelcast.core.HazelcastInstanceNotActiveException;
import com.hazelcast.splitbrainprotection.SplitBrainProtectionException;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Failures;
import dev.holdfast.lock.core.spi.Origin;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Signals;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One bid's ticket. Its calls run one at a time. Those that will change the roster go in the name's
 * lane, and the others in one of their own, so that a crowd on one name cannot hold up a renewal.
 *
 * <p>A call that failed may still land, and one that set a waiter's short time to live must never
 * shorten a grant. So an attempt that follows a failed one starts over with a new ticket, and a
 * granted ticket is always extended by the same amount.
 */
final class HazelcastClaim implements Claim {
  static final String ORIGIN = Origin.HERE.toString();

  private final HazelcastStore store;
  private final RosterEntry entry;
  private final ClaimSpec spec;
  private final Signals signals;

  private final AtomicInteger attempts = new AtomicInteger();
  private volatile Ticket ticket;
  private int ticketsUsed;

  /** The roster that this claim put on a free name, until it is known to have changed. */
  private @Nullable Roster lone;

  /** Whether a backup may still have the lone roster, which would expire in spite of the beat. */
  private boolean backupMayBeLone;

  /** The roster of a grant that was taken directly, for as long as no other call has followed. */
  private volatile @Nullable Roster untouched;

  private boolean hasBeat;
  private volatile boolean isWaiting;
  private boolean wasGranted;
  private boolean attemptMayLand;
  private boolean releaseMayHaveLanded;

  // An attempt and a release each set one of these and then read the other, so one sees the other.
  private volatile boolean isInStore;
  private volatile boolean isReleased;

  HazelcastClaim(HazelcastStore store, ClaimSpec spec, Signals signals) {
    this.store = store;
    this.entry = store.entry(spec.name());
    this.spec = spec;
    this.signals = signals;
    this.ticket = newTicket();
  }

  private Ticket newTicket() {
    String id = spec.id() + "/" + ticketsUsed++;
    return new Ticket(id, spec.access(), spec.timeToLive().toMillis(), Ticket.WAITING, ORIGIN);
  }

  private boolean isOurs(Ticket other) {
    return other.id().startsWith(spec.idPrefix()) && other.id().startsWith(spec.id() + "/");
  }

  @Override
  public CompletableFuture<Answer> attempt(boolean willWait) {
    int number = attempts.incrementAndGet();
    DirectCalls direct = store.direct();
    CompletableFuture<Boolean> taken =
        direct == null || number > 1
            ? null
            : store.lanes().startIfIdle(entry.key(), () -> takeIfFree(direct));
    return taken == null
        ? attemptInLane(number, willWait)
        : taken.thenCompose(
            free ->
                free
                    ? completedFuture(new Answer.Granted(spec.timeToLive()))
                    : attemptInLane(number, willWait));
  }

  private CompletableFuture<Boolean> takeIfFree(DirectCalls direct) {
    Roster first = Roster.lone(ticket.grantedAt(entry.now()));
    isInStore = true;
    return direct
        .put(entry.key(), first)
        .whenComplete((found, failure) -> onPut(first, found, failure))
        .thenApply(first::equals);
  }

  /** It cannot block: the lane is still ours, and nothing is renewed before the grant. */
  private synchronized void onPut(Roster first, Roster found, @Nullable Throwable failure) {
    if (failure != null) {
      onFailedAttempt(Failures.unwrap(failure), false);
    } else if (found.equals(first)) {
      untouched = first;
      Answer unused = grantedAlone(first);
    } else {
      // The put may have been resent, and have found itself after a rival joined.
      isInStore = found.has(ticket.id());
    }
  }

  private CompletableFuture<Answer> attemptInLane(int number, boolean willWait) {
    return store
        .lanes()
        .callInTime(isWaiting ? spec.id() : entry.key(), () -> attemptNow(number, willWait));
  }

  private synchronized Answer attemptNow(int number, boolean willWait) {
    if (number != attempts.get()) {
      // It could otherwise run after the attempt that replaced it, and give up that one's grant.
      throw new CancellationException("The attempt was repeated");
    }
    boolean wasInStore = isInStore;
    boolean wasWaiting = isWaiting;
    isInStore = true;
    isWaiting = false;
    try {
      requireWanted();
      Answer answer = wasWaiting ? checkPlace(entry.read()) : null;
      for (boolean used = wasInStore; answer == null; used = true) {
        if (used) {
          leave();
          ticket = newTicket();
        }
        answer = join(willWait);
      }
      return answer;
    } catch (LockConfigurationException | CancellationException e) {
      throw e;
    } catch (RuntimeException e) {
      onFailedAttempt(e, wasInStore);
      throw e;
    }
  }

  private void onFailedAttempt(Throwable failure, boolean wasInStore) {
    boolean unsent = leavesNothingToRelease(failure);
    isInStore = wasInStore || hasBeat || !unsent;
    attemptMayLand |= !unsent;
  }

  /**
   * A foreign entry is left alone, an offline client sends nothing, a protected minority runs
   * nothing, and an instance that has been shut down can release nothing. All fail at once, so
   * their releases would soon pile up.
   */
  private static boolean leavesNothingToRelease(Throwable failure) {
    return failure instanceof LockConfigurationException
        || failure instanceof HazelcastClientOfflineException
        || failure instanceof SplitBrainProtectionException
        || failure instanceof HazelcastClientNotActiveException
        || failure instanceof HazelcastInstanceNotActiveException;
  }

  private void requireWanted() {
    if (isReleased) {
      throw new CancellationException("The claim was released");
    }
  }

  /** Enters the roster, unless that would mean waiting. Returns null if it must start over. */
  private @Nullable Answer join(boolean willWait) {
    Roster first = Roster.lone(ticket.grantedAt(entry.now()));
    Roster roster = entry.swap(Roster.EMPTY, first);
    if (roster.equals(first)) {
      return grantedAlone(first);
    }
    long beat = 0;
    while (!roster.has(ticket.id())) {
      requireWanted();
      if (roster.isEmpty()) {
        // Only a lone roster expires by itself, should its put land after the release.
        return null;
      }
      if (roster.tickets().stream().anyMatch(this::isOurs)) {
        roster = entry.prune(roster, this::isOurs);
        continue;
      }
      Roster joined = withTicket(roster);
      boolean enters = joined.grants(ticket.id());
      if (!enters && !willWait) {
        RosterEntry.Survey survey = entry.survey(roster, ticket);
        if (survey.dead().isEmpty()) {
          return refused(survey.answer());
        }
        roster = entry.prune(roster, survey.dead()::contains);
      } else if (roster.isLone()) {
        roster = entry.anchor(roster);
      } else {
        long wanted = enters ? ticket.timeToLive() : store.placeMillis();
        if (beat != wanted) {
          hasBeat = true;
          store.listen(ticket, signals);
          entry.map().startBeat(entry.key(), ticket, wanted);
          beat = wanted;
        }
        roster = entry.swap(roster, joined);
        if (enters && roster.equals(joined)) {
          return granted();
        }
      }
    }
    return checkPlace(roster);
  }

  private Roster withTicket(Roster roster) {
    return spec.downgradeOf() instanceof HazelcastClaim writer && roster.grants(writer.ticket.id())
        ? roster.withFirst(ticket.grantedAt(entry.now()))
        : roster.with(ticket, entry.now());
  }

  /** Takes up a grant or keeps the place alive. Returns null if the ticket has died. */
  private @Nullable Answer checkPlace(Roster known) {
    Roster roster = known;
    while (roster.has(ticket.id())) {
      if (roster.grants(ticket.id())) {
        return extendBeat(ticket.timeToLive()) ? granted() : null;
      }
      RosterEntry.Survey survey = entry.survey(roster, ticket);
      if (survey.dead().isEmpty()) {
        isWaiting = extendBeat(store.placeMillis());
        return isWaiting ? survey.answer() : null;
      }
      roster = entry.prune(roster, survey.dead()::contains);
    }
    return null;
  }

  private boolean extendBeat(long timeToLive) {
    return entry.map().extendBeat(entry.key(), ticket, timeToLive);
  }

  private Answer grantedAlone(Roster first) {
    lone = first;
    backupMayBeLone = true;
    return granted();
  }

  private Answer granted() {
    wasGranted = true;
    store.stopListening(ticket);
    return new Answer.Granted(spec.timeToLive());
  }

  private Answer refused(Answer.Busy answer) {
    endBeat();
    ticket = newTicket();
    isInStore = attemptMayLand;
    return answer;
  }

  @Override
  public CompletableFuture<Duration> renew(Duration timeToLive) {
    untouched = null;
    return store
        .lanes()
        .callInTime(spec.id(), () -> renewNow() ? spec.timeToLive() : Duration.ZERO);
  }

  private synchronized boolean renewNow() {
    Roster roster = entry.read();
    lone = null;
    while ((backupMayBeLone || roster.isLone()) && roster.has(ticket.id())) {
      if (roster.isLone()) {
        hasBeat = true;
        entry.map().startBeat(entry.key(), ticket, ticket.timeToLive());
      }
      if (entry.map().replace(entry.key(), roster, roster.anchored())) {
        backupMayBeLone = false;
        break;
      }
      roster = entry.read();
    }
    return roster.has(ticket.id()) && extendBeat(ticket.timeToLive());
  }

  @Override
  public CompletableFuture<Release> release() {
    isReleased = true;
    if (!isInStore) {
      return completedFuture(Release.ABSENT);
    }
    Set<Member> before = store.members();
    CompletableFuture<Boolean> removed = removeIfUntouched();
    return removed == null
        ? releaseInLane(before)
        : removed.thenCompose(done -> done ? completedFuture(Release.DONE) : releaseInLane(before));
  }

  private @Nullable CompletableFuture<Boolean> removeIfUntouched() {
    DirectCalls direct = store.direct();
    Roster roster = untouched;
    untouched = null;
    return direct == null || roster == null || attempts.get() > 1
        ? null
        : store
            .lanes()
            .startIfIdle(
                entry.key(),
                () ->
                    direct
                        .remove(entry.key(), roster)
                        .whenComplete((done, failure) -> onRemoved(done, failure)));
  }

  private synchronized void onRemoved(Boolean done, @Nullable Throwable failure) {
    lone = null;
    releaseMayHaveLanded |= failure != null || done;
  }

  private CompletableFuture<Release> releaseInLane(Set<Member> before) {
    return store.lanes().call(entry.key(), () -> releaseNow(before));
  }

  private synchronized Release releaseNow(Set<Member> before) {
    boolean isRepeat = releaseMayHaveLanded;
    releaseMayHaveLanded = true;

    boolean found;
    try {
      // When a member dies Hazelcast may resend the removal, which then finds nothing.
      found = leave() || isRepeat || !before.equals(store.members());
    } catch (LockConfigurationException foreignEntry) {
      // It has nothing of ours, and asking again would never end.
      endBeat();
      return Release.ABSENT;
    }
    if (!found && (wasGranted || !attemptMayLand)) {
      return Release.ABSENT;
    }
    return attemptMayLand ? Release.UNSETTLED : Release.DONE;
  }

  /** Takes this claim out of the store, and says whether it was in the roster. */
  private boolean leave() {
    store.stopListening(ticket);
    Roster expected = lone;
    lone = null;
    if (expected != null && entry.map().remove(entry.key(), expected)) {
      return true;
    }
    boolean found = entry.remove(this::isOurs);
    endBeat();
    return found;
  }

  private void endBeat() {
    store.stopListening(ticket);
    if (hasBeat) {
      entry.map().endBeat(entry.key(), ticket);
      hasBeat = false;
    }
  }
}
