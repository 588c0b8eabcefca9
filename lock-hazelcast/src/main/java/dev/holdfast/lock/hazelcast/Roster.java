package dev.holdfast.lock.hazelcast;

import dev.holdfast.lock.LockConfigurationException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A name's holders, then its waiters in order of arrival.
 *
 * @param isLone whether the entry's own time to live is that of its only ticket
 */
record Roster(boolean isLone, List<Ticket> tickets) {
  static final Roster EMPTY = new Roster(false, List.of());

  /** How the text of every roster starts, and that of no other entry. */
  static final String START = "roster";

  static final String ANCHORED_START = START + "\n";
  private static final String LONE_START = START + " lone\n";

  static Roster lone(Ticket granted) {
    return new Roster(true, List.of(granted));
  }

  /** Reads an entry's value, which is null where there is no entry. */
  static Roster parse(@Nullable Object value) {
    if (value == null) {
      return EMPTY;
    }
    String text = value.toString();
    try {
      Roster roster =
          new Roster(text.startsWith(LONE_START), text.lines().skip(1).map(Ticket::parse).toList());
      if (roster.text().equals(value) && !roster.isEmpty()) {
        return roster;
      }
    } catch (IllegalArgumentException e) {
      throw foreign(e);
    }
    throw foreign(null);
  }

  private static LockConfigurationException foreign(@Nullable Throwable cause) {
    return new LockConfigurationException(
        "This lock's entry in the Hazelcast map '%s' was not written by Holdfast. Remove it, and keep that map for locks alone."
            .formatted(LockMap.NAME),
        cause);
  }

  String text() {
    StringBuilder text = new StringBuilder(isLone ? LONE_START : ANCHORED_START);
    for (Ticket ticket : tickets) {
      text.append(ticket.line()).append('\n');
    }
    return text.toString();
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
    return new Roster(false, tickets);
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
    return new Roster(false, longer);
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
    return new Roster(false, tickets);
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
