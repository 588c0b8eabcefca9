package dev.holdfast.lock.benchmarks;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.benchmarks.contenders.Contender;
import dev.holdfast.lock.benchmarks.plan.Metric;
import dev.holdfast.lock.benchmarks.plan.Row;
import dev.holdfast.lock.benchmarks.plan.Rows;
import dev.holdfast.lock.benchmarks.report.Charts;
import dev.holdfast.lock.benchmarks.report.Report;
import dev.holdfast.lock.benchmarks.report.Results;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the chosen rows, and reports on them. */
@Command(
    name = "bin/bench",
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    description = "Measures Holdfast beside its peers. With no filter, runs the headline rows.")
public final class Bench implements Callable<Integer> {
  @Parameters(
      paramLabel = "FILTER",
      split = ",",
      description = "A row (redis-hot), or words of rows' names (redis, hot, 'redis-*-64').")
  private List<String> filters = new ArrayList<>();

  @Option(names = "--full", description = "Add the other kinds, interfaces, topologies and limits.")
  private boolean full;

  @Option(names = "--list", description = "List the chosen rows, and run nothing.")
  private boolean list;

  @Option(names = "--report", description = "Report on earlier runs, and run nothing.")
  private boolean reportOnly;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "CONTENDER",
      description = "Run only these, and compare with the others' earlier results.")
  private List<String> only = new ArrayList<>();

  @Option(names = "--url", paramLabel = "URL", description = "Use this store, and start none.")
  private List<String> urls = new ArrayList<>();

  @Mixin private final Settings settings = new Settings();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private Bench() {}

  /** Exits with 1 if a trial of Holdfast failed, and with 2 on bad arguments. */
  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Bench())
        .setParameterExceptionHandler(
            (failure, args) -> {
              // An unknown option is quoted with its value, which may be a URL.
              PrintWriter errors = failure.getCommandLine().getErr();
              errors.println(String.valueOf(failure.getMessage()).replaceAll("://.*@", "://"));
              errors.println("bin/bench --help lists the options.");
              return 2;
            })
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              if (failure instanceof IllegalArgumentException
                  || failure instanceof LockConfigurationException) {
                command.getErr().println(failure.getMessage());
                return 2;
              }
              throw failure;
            });
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    settings.check();
    if (filters.stream().anyMatch(filter -> filter.contains(":"))) {
      throw new IllegalArgumentException("A store's URL goes after --url.");
    }
    if (reportOnly) {
      List<Row> rows = new ArrayList<>(Results.read(settings.directory()).rows());
      if (!filters.isEmpty()) {
        rows.retainAll(Rows.select(filters, true));
      }
      return report(rows);
    }
    try (Venues venues = new Venues(urls)) {
      List<Row> rows =
          Rows.select(filters, full).stream()
              .filter(row -> venues.canRun(row) && !contenders(row).isEmpty())
              .toList();
      if (rows.isEmpty()) {
        throw new IllegalArgumentException("No chosen row is left after --url and --only.");
      }
      if (list) {
        rows.forEach(
            row ->
                System.out.printf("%-25s %s %s%n", row.name(), row.description(), contenders(row)));
        return 0;
      }
      run(rows, venues);
      return report(rows);
    }
  }

  private List<Contender> contenders(Row row) {
    List<Contender> chosen = only.stream().map(Contender::named).toList();
    return row.contenders().stream()
        .filter(contender -> chosen.isEmpty() || chosen.contains(contender))
        .toList();
  }

  private void run(List<Row> rows, Venues venues) throws IOException, InterruptedException {
    Trials trials = new Trials(settings);
    int total = rows.stream().mapToInt(row -> contenders(row).size()).sum();
    int started = 0;
    long start = System.nanoTime();
    venues.prepare(rows);
    for (Row row : rows) {
      for (Contender contender : contenders(row)) {
        long seconds = (System.nanoTime() - start) / 1_000_000_000;
        System.out.printf(
            "[%d/%d, %d:%02d] %s, %s: ",
            ++started, total, seconds / 60, seconds % 60, row.name(), contender);
        System.out.flush();
        trials.run(row, contender, venues.of(row));
        System.out.println(outcome(row, contender, trials.log(row, contender)));
      }
      System.out.println("\n" + new Report(Results.read(settings.directory())).details(row));
    }
  }

  private String outcome(Row row, Contender contender, Path log) throws IOException {
    Metric metric = row.workload().metric();
    return Results.read(settings.directory())
        .find(row, contender, metric)
        .map(score -> metric.heading() + " " + score.format(metric))
        .orElse("failed; see " + log);
  }

  private int report(List<Row> rows) throws IOException {
    Path directory = settings.directory();
    if (rows.isEmpty()) {
      throw new IllegalArgumentException("There are no such results in " + directory + ".");
    }
    Results results = Results.read(directory);
    Report report = new Report(results);
    System.out.println(report.summary(rows));
    Files.writeString(directory.resolve("results.json"), results.toJson());
    Files.writeString(directory.resolve("results.md"), report.document());
    new Charts(results).write(directory);
    System.out.println("Tables, charts, JSON and JMH's logs are in " + directory);
    return rows.stream()
            .map(row -> results.failure(row, Contender.HOLDFAST))
            .anyMatch(Optional::isPresent)
        ? 1
        : 0;
  }
}
