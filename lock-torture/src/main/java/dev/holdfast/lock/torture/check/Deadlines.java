package dev.holdfast.lock.torture.check;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.holdfast.lock.torture.history.Event;
import dev.holdfast.lock.torture.history.History;
import dev.holdfast.lock.torture.history.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Finds late calls. One is excused only by as much as its own JVM stood still meanwhile. */
final class Deadlines {
  private Deadlines() {}

  static List<Finding> check(History history) {
    Map<String, Long> returns = Hold.latestById(history.of(Kind.RETURN));
    Map<String, Long> lastSign =
        history.events().stream().collect(toMap(Event::who, Event::at, Math::max));
    Map<String, List<Event>> stalls =
        history.of(Kind.STALL).stream().collect(groupingBy(Event::who));
    List<Finding> findings = new ArrayList<>();
    for (Event call : history.of(Kind.CALL)) {
      long end = returns.getOrDefault(call.id(), lastSign.getOrDefault(call.who(), call.at()));
      long late = end - call.at() - call.value();
      if (late > 0) {
        long stalled =
            stalls.getOrDefault(call.who(), List.of()).stream()
                .mapToLong(
                    stall ->
                        Math.max(0, Math.min(end, stall.at()) - Math.max(call.at(), stall.since())))
                .sum();
        findings.add(
            new Finding(
                Rule.DEADLINES,
                call.at(),
                "%s (%s) was %d ms late, and its JVM stood still for %d ms"
                    .formatted(
                        call.id(),
                        call.subject(),
                        NANOSECONDS.toMillis(late),
                        NANOSECONDS.toMillis(stalled)),
                stalled >= late ? "a paused or starved client" : null));
      }
    }
    return findings;
  }
}
