package dev.holdfast.lock.benchmarks;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Throwables;
import dev.holdfast.lock.benchmarks.contenders.Contender;
import dev.holdfast.lock.benchmarks.jmh.JvmFlags;
import dev.holdfast.lock.benchmarks.jmh.LoopBenchmark;
import dev.holdfast.lock.benchmarks.jmh.ProbeBenchmark;
import dev.holdfast.lock.benchmarks.jmh.Readings;
import dev.holdfast.lock.benchmarks.jmh.Stage;
import dev.holdfast.lock.benchmarks.plan.Backend;
import dev.holdfast.lock.benchmarks.plan.Loop;
import dev.holdfast.lock.benchmarks.plan.Row;
import dev.holdfast.lock.benchmarks.plan.Rows;
import dev.holdfast.lock.benchmarks.report.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.format.ResultFormatType;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Has JMH run one contender on one row, and files the outcome where {@link Results} looks. */
final class Trials {
  private static final int GRACE_SECONDS = 45;

  /**
   * Where a trial runs.
   *
   * @param control the address that speaks for the servers, if they are ours
   */
  record Venue(String url, Optional<String> control) {
    @Override
    public String toString() {
      return "a store";
    }
  }

  private final Settings settings;
  private final Set<Backend> warmed = EnumSet.noneOf(Backend.class);

  Trials(Settings settings) {
    this.settings = settings;
  }

  Path log(Row row, Contender contender) {
    return settings.directory().resolve("logs").resolve(row.name() + "." + contender + ".log");
  }

  void run(Row row, Contender contender, Venue venue) throws IOException {
    Path json = Results.jsonFile(settings.directory(), row, contender);
    Path failure = Results.failureFile(settings.directory(), row, contender);
    Files.createDirectories(json.getParent());
    Files.createDirectories(log(row, contender).getParent());
    Files.deleteIfExists(failure);

    int limit = settings.forks(row) * (secondsPlanned(row) + GRACE_SECONDS);
    CompletableFuture<Void> watchdog = killNewProcessesAfter(limit);
    try {
      warmUpServer(row.backend(), venue);
      Runner runner =
          new Runner(
              options(row, contender, venue)
                  .resultFormat(ResultFormatType.JSON)
                  .result("" + json)
                  .build());
      if (runner.run().isEmpty()) {
        throw new RunnerException("its JVM ended early");
      }
    } catch (RunnerException e) {
      Files.deleteIfExists(json);
      Files.writeString(failure, watchdog.isDone() ? "stopped after " + limit + " s" : reason(e));
    } finally {
      watchdog.cancel(false);
    }
  }

  /** A server in a JVM needs compiling too, or the first contender would pay for it. */
  private void warmUpServer(Backend backend, Venue venue) throws IOException, RunnerException {
    boolean isJava = backend == Backend.ZOOKEEPER || backend == Backend.HAZELCAST;
    if (isJava && !settings.smoke && venue.control().isPresent() && warmed.add(backend)) {
      Row load = Rows.named(backend + "-64");
      new Runner(
              options(load, load.peers().get(0), venue)
                  .forks(1)
                  .warmupIterations(0)
                  .measurementIterations(8)
                  .output(settings.directory().resolve("logs").resolve(backend + ".log").toString())
                  .build())
          .run();
    }
  }

  private int secondsPlanned(Row row) {
    return row.workload() instanceof Loop
        ? 2 * (settings.warmups(row) + settings.iterations(row))
        : 120;
  }

  /** JMH's own timeout only interrupts, which a thread stuck in {@code lock()} ignores. */
  private static CompletableFuture<Void> killNewProcessesAfter(int seconds) {
    List<ProcessHandle> servers = ProcessHandle.current().descendants().toList();
    return CompletableFuture.runAsync(
        () ->
            ProcessHandle.current()
                .descendants()
                .filter(process -> !servers.contains(process))
                .forEach(ProcessHandle::destroyForcibly),
        CompletableFuture.delayedExecutor(seconds, SECONDS));
  }

  private ChainedOptionsBuilder options(Row row, Contender contender, Venue venue)
      throws IOException {
    Path urlFile = Files.writeString(Files.createTempFile("holdfast-bench", ".url"), venue.url());
    urlFile.toFile().deleteOnExit();
    List<String> flags = new ArrayList<>(JvmFlags.of(row.backend()));
    flags.add("-D" + Stage.URL_FILE + "=" + urlFile);
    venue.control().ifPresent(address -> flags.add("-D" + Stage.CONTROL + "=" + address));
    flags.addAll(settings.flags);
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(Pattern.quote(method(row)))
            .param("row", row.name())
            .param("contender", contender.toString())
            .threads(row.threads())
            .forks(settings.forks(row))
            .warmupIterations(settings.warmups(row))
            .warmupTime(settings.iterationTime())
            .measurementIterations(settings.iterations(row))
            .measurementTime(settings.iterationTime())
            .jvmArgs(flags.toArray(String[]::new))
            .addProfiler(Readings.class)
            .addProfiler(GCProfiler.class)
            .shouldFailOnError(true)
            .output(log(row, contender).toString());
    settings
        .profilers()
        .forEach(profiler -> options.addProfiler(profiler.getKlass(), profiler.getOpts()));
    return options;
  }

  private static String method(Row row) {
    if (!(row.workload() instanceof Loop loop)) {
      return ProbeBenchmark.class.getName() + ".probe";
    }
    boolean bare = row.backend() == Backend.LOCAL && !loop.isContended();
    return LoopBenchmark.class.getName() + (bare ? ".bare" : ".timed");
  }

  /** JMH hands over what the benchmark threw as suppressed by a cause of its own. */
  private static String reason(RunnerException failure) {
    Throwable thrown =
        Throwables.getCausalChain(failure).stream()
            .flatMap(cause -> Arrays.stream(cause.getSuppressed()))
            .findFirst()
            .orElse(Throwables.getRootCause(failure));
    return String.valueOf(thrown.getMessage()).lines().findFirst().orElse("")
        + " ("
        + thrown.getClass().getSimpleName()
        + ")";
  }
}
