package dev.holdfast.lock.benchmarks.report;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.holdfast.lock.benchmarks.contenders.Contender;
import dev.holdfast.lock.benchmarks.plan.Estimate;
import dev.holdfast.lock.benchmarks.plan.Metric;
import dev.holdfast.lock.benchmarks.plan.Row;
import dev.holdfast.lock.benchmarks.plan.Rows;
import dev.holdfast.lock.benchmarks.plan.Scores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.openjdk.jmh.util.ListStatistics;

/**
 * The trials in a directory: JMH's JSON for each one that ended well, and the reason for each that
 * did not. A trial that is run again replaces its files, so several runs add up to one report.
 */
public final class Results implements Scores {
  private static final double CONFIDENCE = 0.95;

  private final Map<String, JsonObject> trials = new TreeMap<>();
  private final Map<String, String> failures = new HashMap<>();

  private Results() {}

  /** Returns where JMH is to write a trial. */
  public static Path jsonFile(Path directory, Row row, Contender contender) {
    return directory.resolve("trials").resolve(key(row, contender) + ".json");
  }

  /** Returns where the reason goes if a trial fails. */
  public static Path failureFile(Path directory, Row row, Contender contender) {
    return jsonFile(directory, row, contender).resolveSibling(key(row, contender) + ".failed");
  }

  /** Reads every trial in a directory. */
  public static Results read(Path directory) throws IOException {
    Results results = new Results();
    try (Stream<Path> files = Files.list(Files.createDirectories(directory.resolve("trials")))) {
      for (Path file : files.sorted().toList()) {
        results.add(file);
      }
    }
    return results;
  }

  private void add(Path file) throws IOException {
    String name = file.getFileName().toString();
    if (name.endsWith(".failed")) {
      failures.put(name.replace(".failed", ""), Files.readString(file));
    } else if (name.endsWith(".json") && Files.size(file) > 0) {
      for (JsonElement trial : JsonParser.parseString(Files.readString(file)).getAsJsonArray()) {
        JsonObject params = trial.getAsJsonObject().getAsJsonObject("params");
        trials.put(
            params.get("row").getAsString() + "." + params.get("contender").getAsString(),
            trial.getAsJsonObject());
      }
    }
  }

  private static String key(Row row, Contender contender) {
    return row.name() + "." + contender;
  }

  @Override
  public Optional<Estimate> find(Row row, Contender contender, Metric metric) {
    return Optional.ofNullable(trials.get(key(row, contender)))
        .map(
            trial -> {
              JsonObject own =
                  trial.getAsJsonObject("secondaryMetrics").getAsJsonObject(metric.key());
              return own == null && metric == Metric.THROUGHPUT
                  ? trial.getAsJsonObject("primaryMetric")
                  : own;
            })
        .map(scores -> estimate(scores, metric));
  }

  private static Estimate estimate(JsonObject scores, Metric metric) {
    ListStatistics samples = new ListStatistics();
    for (JsonElement fork : scores.getAsJsonArray("rawData")) {
      fork.getAsJsonArray().forEach(sample -> samples.addValue(sample.getAsDouble()));
    }
    if (metric == Metric.LONGEST) {
      return new Estimate(samples.getMax(), 0);
    }
    double error = samples.getMeanErrorAt(CONFIDENCE);
    return new Estimate(samples.getMean(), Double.isNaN(error) ? 0 : error);
  }

  /** Returns why a trial failed, if it did. */
  public Optional<String> failure(Row row, Contender contender) {
    return Optional.ofNullable(failures.get(key(row, contender)));
  }

  /** Returns the rows that anybody has run. */
  public List<Row> rows() {
    return Rows.all().stream()
        .filter(row -> row.contenders().stream().anyMatch(contender -> hasRun(row, contender)))
        .toList();
  }

  boolean hasRun(Row row, Contender contender) {
    return trials.containsKey(key(row, contender)) || failures.containsKey(key(row, contender));
  }

  /** Returns all trials as one JMH result file. */
  public String toJson() {
    JsonArray all = new JsonArray();
    trials.values().forEach(all::add);
    return new GsonBuilder().setPrettyPrinting().create().toJson(all);
  }
}
