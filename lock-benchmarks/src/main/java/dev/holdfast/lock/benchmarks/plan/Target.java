package dev.holdfast.lock.benchmarks.plan;

import static dev.holdfast.lock.benchmarks.plan.Metric.THROUGHPUT;

import dev.holdfast.lock.benchmarks.contenders.Contender;
import java.util.List;
import java.util.Optional;

/** What Holdfast should reach in a row. */
public sealed interface Target {
  /** Says what is asked for. */
  String describe();

  /** Compares with what was measured, or returns empty if that is not enough to tell. */
  Optional<Verdict> judge(Row row, Scores scores);

  /**
   * The outcome.
   *
   * @param withinError whether the bound lies inside the confidence interval
   */
  record Verdict(String measured, boolean met, boolean withinError) {
    static Verdict of(String text, Estimate measured, double bound, boolean moreIsBetter) {
      double surplus = moreIsBetter ? measured.value() - bound : bound - measured.value();
      return new Verdict(text, surplus >= 0, Math.abs(surplus) < measured.error());
    }
  }

  /** So many times better than the best peer. */
  record Lead(Metric metric, double times) implements Target {
    @Override
    public String describe() {
      return metric == THROUGHPUT
          ? Estimate.round(times) + "x the best peer"
          : metric.heading() + " " + Estimate.round(times) + "x shorter";
    }

    @Override
    public Optional<Verdict> judge(Row row, Scores scores) {
      // A starved thread waits once while the winner is served thousands of times, so the spin
      // lock's percentiles leave its losers out.
      List<Contender> peers =
          row.peers().stream()
              .filter(peer -> metric == THROUGHPUT || peer != Contender.SPRING_SPIN)
              .toList();
      return scores
          .lead(row, peers, metric)
          .map(lead -> Verdict.of(lead.formatRatio(), lead, times, true));
    }
  }

  /** No worse than a fixed bound. */
  record Limit(Metric metric, double bound) implements Target {
    @Override
    public String describe() {
      return metric.heading() + (metric.moreIsBetter() ? " ≥ " : " ≤ ") + metric.format(bound);
    }

    @Override
    public Optional<Verdict> judge(Row row, Scores scores) {
      return scores
          .ours(row, metric)
          .map(ours -> Verdict.of(ours.format(metric), ours, bound, metric.moreIsBetter()));
    }
  }

  /** A fraction of Holdfast's own throughput in another row. */
  record Keeps(double fraction, Row healthy) implements Target {
    @Override
    public String describe() {
      return Estimate.round(fraction) + "x our " + healthy.name();
    }

    @Override
    public Optional<Verdict> judge(Row row, Scores scores) {
      return scores
          .ours(healthy, THROUGHPUT)
          .flatMap(whole -> scores.ours(row, THROUGHPUT).map(ours -> ours.over(whole)))
          .map(kept -> Verdict.of(kept.formatRatio(), kept, fraction, true));
    }
  }

  /** At most so much time per cycle on top of {@link Contender#BY_HAND}. */
  record Adds(double micros) implements Target {
    @Override
    public String describe() {
      return "adds ≤ " + Metric.ELAPSED.format(micros);
    }

    @Override
    public Optional<Verdict> judge(Row row, Scores scores) {
      return scores
          .find(row, Contender.BY_HAND, THROUGHPUT)
          .flatMap(baseline -> scores.ours(row, THROUGHPUT).map(ours -> added(ours, baseline)))
          .map(added -> Verdict.of(added.format(Metric.ELAPSED), added, micros, false));
    }

    private static Estimate added(Estimate throughput, Estimate baseline) {
      Estimate second = new Estimate(1e6, 0);
      Estimate with = second.over(throughput);
      Estimate without = second.over(baseline);
      return new Estimate(
          with.value() - without.value(), Math.hypot(with.error(), without.error()));
    }
  }
}
