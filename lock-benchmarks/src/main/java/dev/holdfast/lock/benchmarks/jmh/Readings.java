package dev.holdfast.lock.benchmarks.jmh;

import dev.holdfast.lock.benchmarks.plan.Metric;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/**
 * A JMH profiler that turns what the benchmarks measure for themselves into secondary metrics. JMH
 * creates it by reflection, so they reach it through static methods.
 */
public final class Readings implements InternalProfiler {
  private static final Map<Metric, LongToDoubleFunction> BY_CYCLES = new ConcurrentHashMap<>();

  private static volatile @Nullable Trial running;
  private static volatile long idleCalls;

  /** Notes how many of the iteration's calls ran no cycle. */
  static void discount(long calls) {
    idleCalls = calls;
  }

  static void follow(@Nullable Trial trial) {
    running = trial;
  }

  private interface Step {
    void take(Trial trial) throws IOException;
  }

  private static void ifRunning(Step step) {
    Trial trial = running;
    try {
      if (trial != null) {
        step.take(trial);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void publish(Metric metric, double value) {
    BY_CYCLES.put(metric, cycles -> value);
  }

  static void publishRate(Metric metric, long nanos) {
    BY_CYCLES.put(metric, cycles -> cycles * 1e9 / nanos);
  }

  static void publishPerCycle(Metric metric, double total) {
    BY_CYCLES.put(metric, cycles -> total / cycles);
  }

  @Override
  public String getDescription() {
    return "Waits, fairness, CPU and commands of a lock cycle";
  }

  @Override
  public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
    BY_CYCLES.clear();
    ifRunning(Trial::begin);
  }

  @Override
  public Collection<ScalarResult> afterIteration(
      BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    if (result == null) {
      return List.of();
    }
    ifRunning(Trial::end);
    long cycles = result.getMetadata().getAllOps() - idleCalls;
    return BY_CYCLES.entrySet().stream()
        .map(reading -> result(reading.getKey(), reading.getValue().applyAsDouble(cycles)))
        .toList();
  }

  private static ScalarResult result(Metric metric, double value) {
    return new ScalarResult(
        metric.key(),
        value,
        metric.unit(),
        metric == Metric.LONGEST ? AggregationPolicy.MAX : AggregationPolicy.AVG);
  }
}
