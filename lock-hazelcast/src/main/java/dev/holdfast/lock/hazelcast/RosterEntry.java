package dev.holdfast.lock.hazelcast;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Answer;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;

/**
 * One name's entry, and what anyone may do to it. Every method but {@link #now} blocks.
 *
 * @param clock gives times for display and hints. Exclusion never rests on it.
 */
record RosterEntry(LockMap map, InstantSource clock, String name, String key) {
  /** A grant this young is lent its whole time afresh, which saves asking the member's clock. */
  private static final long JUST_GRANTED_MILLIS = 100;

  long now() {
    return clock.millis();
  }

  Roster read() {
    return map.read(key);
  }

  Roster swap(Roster expected, Roster next) {
    return map.swap(key, expected, next);
  }

  /** Tries once to remove tickets that are in the roster, and returns the roster afterwards. */
  Roster prune(Roster roster, Predicate<Ticket> gone) {
    return swap(roster, roster.without(gone, now()));
  }

  /** Tries once to anchor another claim's lone roster, and returns the roster afterwards. */
  Roster anchor(Roster lone) {
    Ticket holder = lone.tickets().get(0);
    if (Math.abs(now() - holder.since()) < JUST_GRANTED_MILLIS) {
      map.lendBeat(key, holder, holder.timeToLive());
    } else if (!map.lendBeatUntilExpiry(key, holder)) {
      return read();
    }
    Roster after = swap(lone, lone.anchored());
    if (!after.has(holder.id())) {
      map.endBeat(key, holder);
    }
    return after;
  }

  /** Removes tickets and their beats, and says whether there were any. */
  boolean remove(Predicate<Ticket> gone) {
    Set<Ticket> seen = new HashSet<>();
    Roster roster = read();
    while (roster.tickets().stream().anyMatch(gone)) {
      roster.tickets().stream().filter(gone).forEach(seen::add);
      roster = prune(roster, gone);
    }
    seen.forEach(ticket -> map.endBeat(key, ticket));
    return !seen.isEmpty();
  }

  /** Removes every ticket that has no beat, and says whether there were any. */
  boolean removeDead() {
    Roster roster = read();
    List<Ticket> dead =
        roster.tickets().stream().filter(ticket -> millisLeft(roster, ticket).isEmpty()).toList();
    return !dead.isEmpty() && remove(dead::contains);
  }

  /**
   * Looks at the tickets ahead of a claim, as far as it takes to find living ones that keep it out.
   * Behind a living waiter that is only one, since that waiter watches those before it.
   *
   * @throws dev.holdfast.lock.LockConfigurationException if one gives a semaphore another size
   */
  Survey survey(Roster roster, Ticket keptOut) {
    Survey survey = new Survey(roster);
    List<Ticket> ahead = roster.aheadOf(keptOut.id());
    int permits = keptOut.access().permits();
    if (ahead.stream().allMatch(ticket -> ticket.access().permits() == permits)) {
      for (int i = ahead.size() - 1; i >= 0 && !ahead.get(i).isGranted(); i--) {
        if (survey.isAlive(ahead.get(i))) {
          return survey;
        }
      }
    }
    var unused =
        keptOut
            .access()
            .isAdmittedBehind(
                () -> ahead.stream().filter(survey::isAlive).map(Ticket::access).iterator());
    return survey;
  }

  List<Holder> holders(Roster roster) {
    List<Holder> holders = new ArrayList<>();
    for (Ticket ticket : roster.tickets()) {
      if (ticket.isGranted()) {
        millisLeft(roster, ticket).ifPresent(left -> holders.add(ticket.asHolder(name, left)));
      }
    }
    return holders;
  }

  /** Ends a grant, and says whether it was still alive. */
  boolean evict(String grant) {
    return holders(read()).stream().anyMatch(holder -> holder.grant().equals(grant))
        && remove(ticket -> ticket.id().equals(grant));
  }

  /** Is empty exactly if the ticket is dead. The amount is an estimate, and may be negative. */
  private OptionalLong millisLeft(Roster roster, Ticket ticket) {
    OptionalLong end =
        roster.isLone()
            ? OptionalLong.of(ticket.since() + ticket.timeToLive())
            : map.beatEnd(key, ticket);
    return end.isPresent() ? OptionalLong.of(end.getAsLong() - now()) : end;
  }

  /** What a claim that is kept out has found of the tickets in its way. */
  final class Survey {
    private final Roster roster;
    private final Set<Ticket> dead = new HashSet<>();
    private final Map<Ticket, Long> living = new HashMap<>();

    private Survey(Roster roster) {
      this.roster = roster;
    }

    private boolean isAlive(Ticket ticket) {
      OptionalLong left = dead.contains(ticket) ? OptionalLong.empty() : millisLeft(roster, ticket);
      left.ifPresentOrElse(millis -> living.put(ticket, millis), () -> dead.add(ticket));
      return left.isPresent();
    }

    Set<Ticket> dead() {
      return dead;
    }

    /** Returns the refusal, which stands if none was dead. */
    Answer.Busy answer() {
      Ticket first = roster.tickets().get(0);
      Duration changesIn =
          living.values().stream()
              .filter(millis -> millis > 0)
              .min(Comparator.naturalOrder())
              .map(Duration::ofMillis)
              .orElse(null);
      return new Answer.Busy(
          first.asHolder(name, living.getOrDefault(first, first.timeToLive())), changesIn);
    }
  }
}
