package dev.holdfast.lock.benchmarks.jmh;

import dev.holdfast.lock.benchmarks.plan.Metric;
import dev.holdfast.lock.testkit.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Running totals of what clients and servers have spent. */
public final class Costs {
  private final Map<Metric, Long> totals = new EnumMap<>(Metric.class);
  private final long compilingMillis =
      ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
  private final long nanos = System.nanoTime();

  Costs(List<ChildJvm> rivals) throws IOException {
    totals.put(
        Metric.CLIENT_CPU,
        cpuMicros(ProcessHandle.current().pid())
            + rivals.stream().mapToLong(rival -> cpuMicros(rival.pid())).sum());
    Stage.ask("cpu").ifPresent(micros -> totals.put(Metric.SERVER_CPU, Long.valueOf(micros)));
    Stage.ask("commands").ifPresent(count -> totals.put(Metric.COMMANDS, Long.valueOf(count)));
  }

  /** Returns the processor time that a living process has used. */
  public static long cpuMicros(long pid) {
    return ProcessHandle.of(pid)
            .flatMap(process -> process.info().totalCpuDuration())
            .map(Duration::toNanos)
            .orElseThrow(() -> new IllegalStateException("Process " + pid + " has ended"))
        / 1000;
  }

  /** Publishes the part of what was spent since then that falls on this JVM's cycles. */
  void publishSince(Costs earlier, double part) {
    earlier.totals.forEach(
        (metric, before) ->
            Readings.publishPerCycle(
                metric, part * (totals.getOrDefault(metric, before) - before)));
    Readings.publish(
        Metric.COMPILING,
        100 * 1e6 * (compilingMillis - earlier.compilingMillis) / (nanos - earlier.nanos));
  }
}
