package dev.holdfast.lock.torture.check;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.holdfast.lock.torture.history.Event;
import dev.holdfast.lock.torture.history.History;
import dev.holdfast.lock.torture.history.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the checker makes of a history. */
public final class Verdict {
  private static final int VIOLATIONS_SHOWN = 20;

  private final History history;
  private final List<Long> recoveries;
  private final List<Finding> findings = new ArrayList<>();

  /** Checks every {@link Rule}. */
  public Verdict(History history) {
    this.history = history;
    Recovery recovery = Recovery.of(history);
    recoveries = recovery.sortedTimes();
    findings.addAll(Safety.check(history));
    findings.addAll(Deadlines.check(history));
    findings.addAll(recovery.findings());
    for (Event error : history.of(Kind.ERROR)) {
      findings.add(Finding.violation(Rule.API, error.at(), error.who() + ": " + error.subject()));
    }
    findings.sort(comparingLong(Finding::at));
  }

  /** Returns each breach of a rule, excused or not, in order of time. */
  public List<Finding> findings() {
    return List.copyOf(findings);
  }

  /** Returns the breaches that nothing excuses. */
  public List<Finding> violations() {
    return findings.stream().filter(Finding::isViolation).toList();
  }

  /** Returns how many acknowledged increments are missing from the counters of one kind. */
  public long lostUpdates(Kind writes) {
    List<Event> all = history.of(writes);
    return all.size()
        - all.stream()
            .collect(toMap(Event::subject, Event::value, (earlier, later) -> later))
            .values()
            .stream()
            .mapToLong(Long::longValue)
            .sum();
  }

  /** Returns the operations, faults and findings, as text for a terminal. */
  public String report() {
    List<String> lines = new ArrayList<>();
    lines.add(history.start().subject());
    lines.add(row("calls", tally(history.of(Kind.RETURN).stream().map(Event::subject))));
    lines.add(
        row(
            "holds",
            tally(
                    history.of(Kind.EXCLUSIVE, Kind.READ, Kind.PERMIT).stream()
                        .map(held -> held.kind().name().toLowerCase(Locale.ROOT)))
                + "; "
                + count(Kind.LOST)
                + " lost or expired"));
    lines.add(row("ticks", "" + count(Kind.TICK)));
    lines.add(row("faults", tally(history.of(Kind.FAULT).stream().map(Event::subject))));
    if (count(Kind.TOKEN) > 0) {
      lines.add(
          row("fenced", updates(Kind.FENCED_WRITE) + ", " + count(Kind.REFUSED) + " refused"));
    }
    lines.add(row("unfenced", updates(Kind.PLAIN_WRITE)));
    if (!recoveries.isEmpty()) {
      lines.add(
          row(
              "recovery",
              "median %s, longest %s"
                  .formatted(
                      seconds(recoveries.get(recoveries.size() / 2)),
                      seconds(recoveries.get(recoveries.size() - 1)))));
    }
    lines.add("");
    for (Rule rule : Rule.values()) {
      List<Finding> found = findings.stream().filter(finding -> finding.rule() == rule).toList();
      List<String> excuses =
          found.stream().flatMap(finding -> Stream.ofNullable(finding.excuse())).toList();
      lines.add(
          "  %-36s %d violations%s"
              .formatted(
                  rule.text,
                  found.size() - excuses.size(),
                  excuses.isEmpty() ? "" : "; not promised: " + tally(excuses.stream())));
    }
    lines.add("");
    violations().stream()
        .limit(VIOLATIONS_SHOWN)
        .forEach(
            violation ->
                lines.add(
                    "  %s at %s: %s"
                        .formatted(
                            violation.rule(),
                            seconds(violation.at() - history.start().at()),
                            violation.what())));
    lines.add(violations().isEmpty() ? "PASSED" : "FAILED: " + violations().size() + " violations");
    return String.join(System.lineSeparator(), lines);
  }

  private int count(Kind kind) {
    return history.of(kind).size();
  }

  private String updates(Kind writes) {
    return count(writes) + " updates, " + lostUpdates(writes) + " lost";
  }

  private static String row(String label, String text) {
    return "  %-12s %s".formatted(label, text);
  }

  private static String seconds(long nanos) {
    return String.format(Locale.ROOT, "%.2f s", nanos / 1e9);
  }

  private static String tally(Stream<String> words) {
    TreeMap<String, Long> counts =
        words.collect(groupingBy(word -> word, TreeMap::new, counting()));
    return counts.values().stream().mapToLong(Long::longValue).sum()
        + counts.entrySet().stream()
            .map(each -> each.getValue() + " " + each.getKey())
            .collect(joining(", ", " (", ")"));
  }
}
