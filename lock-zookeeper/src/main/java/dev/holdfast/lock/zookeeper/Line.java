package dev.holdfast.lock.zookeeper;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.core.spi.Signals;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What one session knows of one name: the latest listing, and which tickets are its own. Only its
 * first blocked waiter watches anything, since those behind cannot get in sooner. Own tickets need
 * no watch: their release updates the listing here.
 */
final class Line {
  final String path;
  final Session session;

  /** How many claims use this line. Guarded by the session's map of lines. */
  int users;

  /** Whether the name's node was shared, or outlived a claim. If not, it comes and goes with it. */
  volatile boolean isShared;

  /** Whether the name's node is left for a sweep even where it was never shared. */
  volatile boolean isKept;

  /** Whether a claim came since the last sweep. */
  volatile boolean isRecent;

  private volatile Listing listing = Listing.EMPTY;
  private final Set<Ticket> own = new HashSet<>(2);
  private final List<Ticket> passedOver = new ArrayList<>(0);
  private @Nullable Waiters waiters;

  private static final class Waiters {
    final NavigableMap<Ticket, Signals> byTicket = new TreeMap<>(Ticket.IN_ORDER);
    final Set<String> watched = new HashSet<>();
  }

  Line(Session session, String path) {
    this.session = session;
    this.path = path;
  }

  String pathOf(Ticket ticket) {
    return path + "/" + ticket.node();
  }

  Listing listing() {
    return listing;
  }

  synchronized void listed(Listing latest) {
    Listing standing = latest;
    for (Ticket ticket : passedOver) {
      standing = standing.without(ticket);
    }
    listing = standing;
  }

  synchronized void add(Ticket ticket) {
    own.add(ticket);
  }

  /** Arranges for one {@link Signals#retry} when the ticket may have been admitted. */
  void await(Ticket ticket, Signals signals) {
    synchronized (this) {
      if (waiters == null) {
        waiters = new Waiters();
      }
      waiters.byTicket.put(ticket, signals);
    }
    review();
  }

  synchronized void stopWaiting(Ticket ticket) {
    if (waiters != null) {
      waiters.byTicket.remove(ticket);
    }
  }

  /**
   * Lets this session's waiters in without waiting for an own ticket's deletion to reach the disk.
   * Its claim has ended, and its node only keeps others out.
   */
  void passOver(Ticket ticket) {
    synchronized (this) {
      if (!own.contains(ticket) || passedOver.contains(ticket)) {
        return;
      }
      passedOver.add(ticket);
      listing = listing.without(ticket);
    }
    review();
  }

  /**
   * Forgets an own ticket.
   *
   * @param nothingElseChanged false where the listing may lack something that matters now
   */
  void remove(Ticket ticket, boolean nothingElseChanged) {
    synchronized (this) {
      own.remove(ticket);
      passedOver.remove(ticket);
      stopWaiting(ticket);
      listing = nothingElseChanged ? listing.without(ticket) : Listing.EMPTY;
    }
    review();
  }

  /** Wakes the waiters that the listing does not block, and watches for the first that it does. */
  void review() {
    List<Signals> woken = new ArrayList<>();
    List<Ticket> toWatch = new ArrayList<>();
    synchronized (this) {
      while (waiters != null && !waiters.byTicket.isEmpty()) {
        Ticket first = waiters.byTicket.firstKey();
        if (isBlocked(first)) {
          for (Ticket ahead : listing.inTheWayOf(first)) {
            if (!own.contains(ahead) && waiters.watched.add(ahead.node())) {
              toWatch.add(ahead);
            }
          }
          break;
        }
        woken.add(waiters.byTicket.pollFirstEntry().getValue());
      }
    }
    toWatch.forEach(ahead -> session.watch(this, ahead));
    woken.forEach(Signals::retry);
  }

  private boolean isBlocked(Ticket ticket) {
    try {
      return listing.has(ticket) && !listing.admits(ticket);
    } catch (LockConfigurationException forItsAttemptToReport) {
      return false;
    }
  }

  synchronized void notWatching(String node) {
    if (waiters != null) {
      waiters.watched.remove(node);
    }
  }

  /** Lists the name again if anyone here waits for it. */
  void refresh() {
    synchronized (this) {
      if (waiters == null || waiters.byTicket.isEmpty()) {
        return;
      }
    }
    var unused = session.submit(Request.atomic(0).thenList(this));
  }
}
