package dev.holdfast.lock.benchmarks;

import dev.holdfast.lock.benchmarks.plan.Backend;
import dev.holdfast.lock.benchmarks.plan.Probe;
import dev.holdfast.lock.benchmarks.plan.Row;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.profile.ProfilerException;
import org.openjdk.jmh.profile.ProfilerFactory;
import org.openjdk.jmh.runner.options.ProfilerConfig;
import org.openjdk.jmh.runner.options.TimeValue;
import picocli.CommandLine.Option;

/** The options that say how each trial is run, the same for every contender in a row. */
final class Settings {
  @Option(names = "--warmup", paramLabel = "SECONDS", description = "Warm up for this long.")
  @Nullable Integer warmup;

  @Option(names = "--seconds", paramLabel = "SECONDS", description = "Measure for this long.")
  @Nullable Integer seconds;

  @Option(names = "--forks", paramLabel = "COUNT", description = "Repeat in this many JVMs.")
  @Nullable Integer forks;

  @Option(names = "--smoke", description = "Only see that the rows run. The figures mean nothing.")
  boolean smoke;

  @Option(
      names = "--prof",
      paramLabel = "PROFILER",
      description = "Add a JMH profiler: jfr, stack.")
  List<String> profilers = new ArrayList<>();

  @Option(names = "--jvm", paramLabel = "FLAG", description = "Pass a flag to the measured JVM.")
  List<String> flags = new ArrayList<>();

  @Option(names = "--out", paramLabel = "DIR", description = "Results go here, not target/bench.")
  @Nullable Path out;

  Path directory() {
    Path target = Path.of(System.getProperty("holdfast.bench.target", "target"));
    return out != null ? out : target.resolve(smoke ? "bench-smoke" : "bench");
  }

  void check() {
    if ((warmup != null && warmup < 0)
        || (seconds != null && seconds < 1)
        || (forks != null && forks < 1)) {
      throw new IllegalArgumentException(
          "--seconds and --forks must be 1 or more, and --warmup 0 or more.");
    }
    for (ProfilerConfig profiler : profilers()) {
      try {
        ProfilerFactory.getProfilerOrException(profiler);
      } catch (ProfilerException e) {
        throw new IllegalArgumentException(
            "--prof " + profiler.getKlass() + ": " + e.getMessage(), e);
      }
    }
  }

  List<ProfilerConfig> profilers() {
    return profilers.stream()
        .map(text -> (text.contains(":") ? text : text + ":").split(":", 2))
        .map(parts -> new ProfilerConfig(parts[0], parts[1]))
        .toList();
  }

  int warmups(Row row) {
    if (row.workload() instanceof Probe) {
      return 0;
    }
    if (warmup != null) {
      return warmup;
    }
    // On two cores, the compilers need this long to finish with the larger clients.
    return smoke ? 0 : row.backend() == Backend.LOCAL ? 3 : 10;
  }

  int iterations(Row row) {
    if (row.workload() instanceof Probe) {
      return 1;
    }
    return seconds != null ? seconds : smoke ? 1 : 3;
  }

  TimeValue iterationTime() {
    return smoke ? TimeValue.milliseconds(300) : TimeValue.seconds(1);
  }

  int forks(Row row) {
    return forks != null ? forks : row.workload() == Probe.FIRST_LOCK && !smoke ? 3 : 1;
  }
}
