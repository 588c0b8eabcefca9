package dev.holdfast.lock.torture.check;

import static java.util.stream.Collectors.toMap;

import dev.holdfast.lock.torture.history.Event;
import dev.holdfast.lock.torture.history.History;
import dev.holdfast.lock.torture.history.Kind;
import java.util.List;
import java.util.Map;

/**
 * A span in which a holder itself saw that it was valid. Loss is final, so it was valid throughout.
 * A killed holder's span ends at its last report.
 *
 * @param asked when the call that won it began
 */
record Hold(String id, String name, Kind mode, long permits, long asked, long from, long until) {
  /** Returns the holds in the order in which they began, one for each name of a lease. */
  static List<Hold> allIn(History history) {
    Map<String, Long> asked = latestById(history.of(Kind.CALL));
    Map<String, Long> valid = latestById(history.of(Kind.VALID));
    return history.of(Kind.EXCLUSIVE, Kind.READ, Kind.PERMIT).stream()
        .map(
            held ->
                new Hold(
                    held.id(),
                    held.subject(),
                    held.kind(),
                    held.value(),
                    asked.getOrDefault(held.id(), held.at()),
                    held.at(),
                    valid.getOrDefault(held.id(), held.at())))
        .toList();
  }

  static Map<String, Long> latestById(List<Event> events) {
    return events.stream().collect(toMap(Event::id, Event::at, Math::max));
  }
}
