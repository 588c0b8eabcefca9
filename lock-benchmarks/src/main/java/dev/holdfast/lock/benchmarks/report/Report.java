package dev.holdfast.lock.benchmarks.report;

import static dev.holdfast.lock.benchmarks.contenders.Contender.HOLDFAST;
import static java.util.stream.Collectors.joining;

import dev.holdfast.lock.benchmarks.contenders.Contender;
import dev.holdfast.lock.benchmarks.plan.Estimate;
import dev.holdfast.lock.benchmarks.plan.Loop;
import dev.holdfast.lock.benchmarks.plan.Metric;
import dev.holdfast.lock.benchmarks.plan.Row;
import dev.holdfast.lock.benchmarks.plan.Rows;
import dev.holdfast.lock.benchmarks.plan.Target;
import dev.holdfast.lock.benchmarks.plan.Target.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Writes results as Markdown. */
public final class Report {
  private final Results results;

  /** Creates a report on these results. */
  public Report(Results results) {
    this.results = results;
  }

  /** Returns the whole document: the summary, then each row. */
  public String document() {
    return "# Benchmark results\n\nMargins are 95% confidence intervals. Costs are per cycle.\n\n"
        + summary(results.rows())
        + results.rows().stream().map(row -> "\n" + details(row)).collect(joining());
  }

  /** Returns a table of Holdfast beside the best peer, with a line for each target. */
  public String summary(List<Row> rows) {
    Table table =
        new Table(List.of("row", "Holdfast", "best peer", "ratio", "target", "measured", "result"));
    for (Row row : rows) {
      List<String> figures = figures(row);
      if (Rows.targets(row).isEmpty()) {
        table.add(concat(figures, List.of("", "", "")));
      }
      for (Target target : Rows.targets(row)) {
        table.add(concat(figures, judgement(row, target)));
        figures = List.of("", "", "", "");
      }
    }
    return table.toString();
  }

  private List<String> figures(Row row) {
    Metric metric = row.workload().metric();
    Optional<Contender> best = results.best(row, row.peers(), metric);
    return List.of(
        row.name(),
        cell(row, HOLDFAST, metric),
        best.or(() -> row.peers().stream().filter(peer -> results.hasRun(row, peer)).findFirst())
            .map(peer -> cell(row, peer, metric) + " (" + peer + ")")
            .orElse(""),
        results.lead(row, row.peers(), metric).map(Estimate::formatRatio).orElse(""));
  }

  private List<String> judgement(Row row, Target target) {
    Optional<Verdict> verdict = target.judge(row, results);
    String unjudged = results.failure(row, HOLDFAST).isPresent() ? "FAILED" : "not measured";
    return List.of(
        target.describe(),
        verdict.map(Verdict::measured).orElse(""),
        verdict.map(known -> outcome(row, target, known)).orElse(unjudged));
  }

  private String outcome(Row row, Target target, Verdict verdict) {
    boolean peersMissing =
        target instanceof Target.Lead
            && row.peers().stream()
                .anyMatch(peer -> results.find(row, peer, Metric.THROUGHPUT).isEmpty());
    return (verdict.met() ? "met" : "MISSED")
        + (verdict.withinError() ? ", within the margin" : "")
        + (peersMissing ? ", without every peer" : "");
  }

  /** Returns one row's heading and table: each contender, with all that was measured of it. */
  public String details(Row row) {
    List<Contender> contenders =
        row.contenders().stream().filter(contender -> results.hasRun(row, contender)).toList();
    List<Metric> metrics =
        row.workload() instanceof Loop
            ? Arrays.stream(Metric.values())
                .filter(metric -> anyHas(row, contenders, metric))
                .toList()
            : List.of(row.workload().metric());
    Table table =
        new Table(concat(List.of("contender"), metrics.stream().map(Metric::heading).toList()));
    List<String> failures = new ArrayList<>();
    for (Contender contender : contenders) {
      List<String> cells = metrics.stream().map(metric -> cell(row, contender, metric)).toList();
      table.add(concat(List.of(contender.toString()), cells));
      results
          .failure(row, contender)
          .ifPresent(reason -> failures.add("\n" + contender + " failed: " + reason + "\n"));
    }
    return "## %s: %s\n\n%s%s"
        .formatted(row.name(), row.description(), table, String.join("", failures));
  }

  private boolean anyHas(Row row, List<Contender> contenders, Metric metric) {
    return contenders.stream().anyMatch(each -> results.find(row, each, metric).isPresent());
  }

  private String cell(Row row, Contender contender, Metric metric) {
    boolean isMain = metric == row.workload().metric();
    return results
        .find(row, contender, metric)
        .map(
            estimate ->
                isMain || metric == Metric.P99
                    ? estimate.format(metric)
                    : metric.format(estimate.value()))
        .orElse(isMain && results.failure(row, contender).isPresent() ? "failed" : "");
  }

  private static List<String> concat(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
