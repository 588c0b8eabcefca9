package dev.holdfast.lock.benchmarks.plan;

import dev.holdfast.lock.benchmarks.contenders.Contender;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What has been measured. Each answer is empty where a trial that it needs is missing. */
@FunctionalInterface
public interface Scores {
  /** Returns one contender's figure. */
  Optional<Estimate> find(Row row, Contender contender, Metric metric);

  /** Returns Holdfast's figure. */
  default Optional<Estimate> ours(Row row, Metric metric) {
    return find(row, Contender.HOLDFAST, metric);
  }

  /** Returns the best of these peers. */
  default Optional<Contender> best(Row row, List<Contender> peers, Metric metric) {
    int sign = metric.moreIsBetter() ? 1 : -1;
    return peers.stream()
        .filter(peer -> find(row, peer, metric).isPresent())
        .max(Comparator.comparing(peer -> sign * find(row, peer, metric).orElseThrow().value()));
  }

  /** Returns how many times better Holdfast is than the best of these peers. */
  default Optional<Estimate> lead(Row row, List<Contender> peers, Metric metric) {
    return best(row, peers, metric)
        .flatMap(peer -> find(row, peer, metric))
        .flatMap(
            theirs ->
                ours(row, metric)
                    .map(ours -> metric.moreIsBetter() ? ours.over(theirs) : theirs.over(ours)));
  }
}
