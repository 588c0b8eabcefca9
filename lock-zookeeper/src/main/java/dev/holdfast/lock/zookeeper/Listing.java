package dev.holdfast.lock.zookeeper;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.core.spi.Access;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A name's queue as one read showed it. Newcomers join at the back, so a listing that has a ticket
 * has all that will ever be ahead of it, but for a downgrade's reader beside its writer. An old
 * listing may therefore refuse wrongly, and never admits wrongly.
 *
 * @param zxid the latest change to the queue, or zero if unknown. A holder is admitted only by a
 *     listing after its predecessor's deletion, so this rises with each exclusive grant.
 * @param stranger a child that is no lock's node
 */
record Listing(List<Ticket> tickets, long zxid, @Nullable String stranger) {
  static final Listing EMPTY = new Listing(List.of(), 0, null);

  static Listing of(List<String> children, long zxid) {
    List<Ticket> tickets = new ArrayList<>(children.size());
    String stranger = null;
    for (String child : children) {
      Ticket ticket = Ticket.parse(child);
      if (ticket == null) {
        stranger = child;
      } else {
        tickets.add(ticket);
      }
    }
    tickets.sort(Ticket.IN_ORDER);
    return new Listing(tickets, zxid, stranger);
  }

  boolean has(Ticket ticket) {
    return indexOf(ticket) >= 0;
  }

  private int indexOf(Ticket ticket) {
    int found = Collections.binarySearch(tickets, ticket, Ticket.IN_ORDER);
    return found < 0 || tickets.get(found).equals(ticket) ? found : tickets.indexOf(ticket);
  }

  Listing without(Ticket ticket) {
    int index = indexOf(ticket);
    if (index < 0) {
      return this;
    }
    List<Ticket> rest = new ArrayList<>(tickets);
    rest.remove(index);
    return new Listing(rest, 0, stranger);
  }

  /**
   * Says whether the ticket is here, and may hold the name.
   *
   * @throws LockConfigurationException if one ahead gives the semaphore another size
   */
  boolean admits(Ticket ticket) {
    int index = indexOf(ticket);
    return index >= 0
        && ticket
            .access()
            .isAdmittedBehind(() -> tickets.stream().limit(index).map(Ticket::access).iterator());
  }

  /** Returns those at the front who share the name. */
  List<Ticket> holders() {
    int count = 0;
    while (count < tickets.size() && sharesWithFirst(count)) {
      count++;
    }
    return tickets.subList(0, count);
  }

  private boolean sharesWithFirst(int index) {
    Ticket first = tickets.get(0);
    Ticket ticket = tickets.get(index);
    Access access = ticket.access();
    return ticket.sequence() == first.sequence()
        || (access.equals(first.access())
            && (access.mode() == HoldMode.READ || index < access.permits()));
  }

  /** Returns the fewest tickets of which one must go before this waiting one can be admitted. */
  List<Ticket> inTheWayOf(Ticket ticket) {
    int index = indexOf(ticket);
    Access access = ticket.access();
    for (int ahead = index - 1; ahead >= 0; ahead--) {
      if (access.mode() == HoldMode.EXCLUSIVE || !tickets.get(ahead).access().equals(access)) {
        return tickets.subList(ahead, ahead + 1);
      }
      if (index - ahead == access.permits()) {
        return tickets.subList(ahead, index);
      }
    }
    return List.of();
  }
}
