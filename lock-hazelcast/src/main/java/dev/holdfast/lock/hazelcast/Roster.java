package dev.holdfast.lock.hazelcast;

import static java.util.stream.Collectors.joining;

import dev.holdfast.lock.LockConfigurationException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A name's holders, then its waiters in order of arrival.
 *
 * @param isLone whether the entry's own time to live is that of its only ticket
 * @param text the entry's value
 */
record Roster(boolean isLone, List<Ticket> tickets, String text) {
  static final Roster EMPTY = new Roster(false, List.of(), "");

  /** How the text of every roster starts, and that of no other entry. */
  static final String START = "roster";

  static final String ANCHORED_START = START + "\n";
  private static final String LONE_START = START + " lone\n";

  static Roster lone(Ticket granted) {
    return new Roster(true, List.of(granted), LONE_START + granted.line());
  }

  private static Roster of(List<Ticket> tickets) {
    return new Roster(
        false,
        tickets,
        tickets.stream().map(Ticket::line).collect(joining("\n", ANCHORED_START, "")));
  }

  /** Reads an entry's value, which is null where there is no entry. */
  static Roster parse(@Nullable Object value) {
    if (value == null) {
      return EMPTY;
    }
    if (!(value instanceof String text)
        || !text.startsWith(START)
        || text.lines().skip(1).findAny().isEmpty()) {
      throw foreign(null);
    }
    try {
      return new Roster(
          text.startsWith(LONE_START), text.lines().skip(1).map(Ticket::parse).toList(), text);
    } catch (IllegalArgumentException e) {
      throw foreign(e);
    }
  }

  private static LockConfigurationException foreign(@Nullable Throwable cause) {
    return new LockConfigurationException(
        "This lock's entry in the Hazelcast map '%s' was not written by Holdfast. Remove it, and keep that map for locks alone."
            .formatted(LockMap.NAME),
        cause);
  }

  boolean isEmpty() {
    return tickets.isEmpty();
  }

  boolean has(String id) {
    return aheadOf(id).size() < tickets.size();
  }

  boolean grants(String id) {
    int position = aheadOf(id).size();
    return position < tickets.size() && tickets.get(position).isGranted();
  }

  /** Returns the tickets before this one, which is all of them if it is not here. */
  List<Ticket> aheadOf(String id) {
    for (int position = 0; position < tickets.size(); position++) {
      if (tickets.get(position).id().equals(id)) {
        return tickets.subList(0, position);
      }
    }
    return tickets;
  }

  Roster anchored() {
    return of(tickets);
  }

  /** Adds a ticket at the end, granted if it may enter. */
  Roster with(Ticket waiting, long now) {
    List<Ticket> longer = new ArrayList<>(tickets);
    longer.add(waiting);
    return admitting(longer, now);
  }

  /** Adds a holder ahead of every waiter, whoever else holds. */
  Roster withFirst(Ticket granted) {
    List<Ticket> longer = new ArrayList<>(tickets);
    longer.add(0, granted);
    return of(longer);
  }

  /** Removes tickets, and grants the waiters that they kept out. */
  Roster without(Predicate<Ticket> gone, long now) {
    List<Ticket> rest = new ArrayList<>(tickets);
    return rest.removeIf(gone) ? admitting(rest, now) : this;
  }

  private static Roster admitting(List<Ticket> tickets, long now) {
    for (int position = 0; position < tickets.size(); position++) {
      Ticket ticket = tickets.get(position);
      if (!ticket.isGranted()) {
        if (!mayEnter(ticket, tickets.subList(0, position))) {
          break;
        }
        tickets.set(position, ticket.grantedAt(now));
      }
    }
    return of(tickets);
  }

  private static boolean mayEnter(Ticket waiter, List<Ticket> ahead) {
    try {
      return waiter.access().isAdmittedBehind(ahead.stream().map(Ticket::access).toList());
    } catch (LockConfigurationException e) {
      // The error belongs to that waiter, whose own next attempt will meet it.
      return false;
    }
  }
}
