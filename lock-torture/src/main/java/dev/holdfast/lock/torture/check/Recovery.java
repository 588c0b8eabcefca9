package dev.holdfast.lock.torture.check;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.torture.history.Event;
import dev.holdfast.lock.torture.history.History;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Follows events to see that, after each healing, every name is granted anew and every live client
 * is granted something. Not thread-safe.
 */
public final class Recovery {
  /** A killed holder, a dead waiter and a long hold may each come before a name's next grant. */
  public static final int LIMIT_IN_LEASES = 4;

  private final Set<String> namesAndClients = new HashSet<>();
  private final Set<String> unserved = new TreeSet<>();
  private final List<Long> times = new ArrayList<>();
  private final List<Finding> findings = new ArrayList<>();
  private long limit;
  private long healedAt;

  static Recovery of(History history) {
    Recovery recovery = new Recovery();
    history.events().forEach(recovery::accept);
    recovery.giveUp();
    return recovery;
  }

  /** Takes the next event into account. */
  public void accept(Event event) {
    switch (event.kind()) {
      case START -> limit = LIMIT_IN_LEASES * event.value();
      case READY -> namesAndClients.add(event.who());
      case WANTS -> namesAndClients.add(event.subject());
      case KILLED -> namesAndClients.remove(event.who());
      case FAULT -> giveUp();
      case HEALED -> {
        healedAt = event.at();
        unserved.addAll(namesAndClients);
      }
      case EXCLUSIVE, READ, PERMIT -> granted(event);
      default -> {}
    }
  }

  private void granted(Event grant) {
    long time = grant.at() - healedAt;
    if (time > limit) {
      giveUp();
    } else if (time > 0
        && unserved.removeAll(List.of(grant.who(), grant.subject()))
        && isComplete()) {
      times.add(time);
    }
  }

  private void giveUp() {
    if (!isComplete()) {
      findings.add(
          Finding.violation(
              Rule.RECOVERY,
              healedAt,
              "no grant for %s within %d s".formatted(unserved, NANOSECONDS.toSeconds(limit))));
      unserved.clear();
    }
  }

  /** Says whether nothing more is awaited of the latest healing. */
  public boolean isComplete() {
    return unserved.isEmpty();
  }

  List<Long> sortedTimes() {
    return times.stream().sorted().toList();
  }

  List<Finding> findings() {
    return findings;
  }
}
