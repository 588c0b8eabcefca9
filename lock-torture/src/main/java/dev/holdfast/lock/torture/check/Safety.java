package dev.holdfast.lock.torture.check;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.holdfast.lock.torture.history.Event;
import dev.holdfast.lock.torture.history.History;
import dev.holdfast.lock.torture.history.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The rules about what must never happen. */
final class Safety {
  private final History history;
  private final Amnesia amnesia;
  private final List<Hold> holds;
  private final List<Finding> findings = new ArrayList<>();

  private Safety(History history) {
    this.history = history;
    amnesia = new Amnesia(history);
    holds = Hold.allIn(history);
  }

  static List<Finding> check(History history) {
    Safety safety = new Safety(history);
    Map<String, List<Event>> tokens = bySubject(history.of(Kind.TOKEN));
    safety.holds.stream()
        .collect(groupingBy(Hold::name))
        .forEach(
            (name, holds) -> {
              safety.checkOverlaps(holds);
              safety.checkTokens(holds, tokens.getOrDefault(name, List.of()));
            });
    bySubject(history.of(Kind.FENCED_WRITE)).values().forEach(safety::checkUpdates);
    bySubject(history.of(Kind.TICK)).values().forEach(safety::checkTicks);
    return safety.findings;
  }

  private static Map<String, List<Event>> bySubject(List<Event> events) {
    return events.stream().collect(groupingBy(Event::subject));
  }

  private void checkOverlaps(List<Hold> ofOneName) {
    List<Hold> inside = new ArrayList<>();
    for (Hold hold : ofOneName) {
      inside.removeIf(other -> other.until() <= hold.from());
      for (Hold other : inside) {
        if (hold.mode() == Kind.EXCLUSIVE || hold.mode() != other.mode()) {
          clash(Rule.EXCLUSION, hold, List.of(other, hold));
        }
      }
      inside.add(hold);
      if (hold.mode() == Kind.PERMIT && inside.size() > hold.permits()) {
        clash(Rule.PERMITS, hold, inside);
      }
    }
  }

  private void clash(Rule rule, Hold latest, List<Hold> all) {
    String what = all.stream().map(Hold::id).toList() + " held '" + latest.name() + "' together";
    findings.add(new Finding(rule, latest.from(), what, amnesia.excuseFor(all)));
  }

  private void checkTokens(List<Hold> ofOneName, List<Event> events) {
    Map<String, Long> tokens = events.stream().collect(toMap(Event::id, Event::value));
    Map<Long, Hold> owners = new HashMap<>();
    long highest = Long.MIN_VALUE;
    for (Hold hold : ofOneName) {
      Long token = tokens.get(hold.id());
      if (token == null) {
        continue;
      }
      Hold twin = owners.putIfAbsent(token, hold);
      Hold ahead = twin != null ? twin : owners.get(highest);
      if (ahead != null && token <= highest) {
        // A grant that was forgotten on its way to its holder is seen after a later one.
        boolean mayBeOlder = twin == null && hold.asked() < ahead.from();
        findings.add(
            new Finding(
                Rule.TOKENS,
                hold.from(),
                "%s got token %d for '%s' after %s got %d"
                    .formatted(hold.id(), token, hold.name(), ahead.id(), tokens.get(ahead.id())),
                mayBeOlder ? amnesia.excuseFor(List.of(ahead, hold)) : null));
      }
      highest = Math.max(highest, token);
    }
  }

  private void checkUpdates(List<Event> writes) {
    long value = 0;
    for (Event write : writes) {
      if (write.value() != value + 1) {
        findings.add(
            Finding.violation(
                Rule.UPDATES,
                write.at(),
                "%s wrote %d over %d in '%s'"
                    .formatted(write.who(), write.value(), value, write.subject())));
      }
      value = write.value();
    }
  }

  private void checkTicks(List<Event> runs) {
    Map<String, Long> asked = Hold.latestById(history.of(Kind.CALL));
    Set<String> seenValid = holds.stream().map(Hold::id).collect(toSet());
    Map<Long, Event> byTick = new HashMap<>();
    @Nullable Event newest = null;
    for (Event run : runs) {
      Event earlier = byTick.put(run.value(), run);
      // A run that was paused past its lease before its first step has no place in the order.
      if (earlier == null
          && newest != null
          && run.value() < newest.value()
          && seenValid.contains(run.id())) {
        earlier = newest;
      }
      if (earlier != null) {
        findings.add(
            new Finding(
                Rule.TICKS,
                run.at(),
                "%s ran tick %d after %s ran %d"
                    .formatted(run.id(), run.value(), earlier.id(), earlier.value()),
                amnesia.excuseForTick(
                    run.subject(), asked.getOrDefault(earlier.id(), earlier.at()), run.at())));
      }
      if (newest == null || run.value() >= newest.value()) {
        newest = run;
      }
    }
  }
}
