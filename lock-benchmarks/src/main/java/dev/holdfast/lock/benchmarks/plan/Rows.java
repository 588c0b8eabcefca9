package dev.holdfast.lock.benchmarks.plan;

import static dev.holdfast.lock.benchmarks.plan.Metric.P99;
import static dev.holdfast.lock.benchmarks.plan.Metric.THROUGHPUT;
import static java.util.stream.Collectors.joining;

import dev.holdfast.lock.benchmarks.plan.Target.Adds;
import dev.holdfast.lock.benchmarks.plan.Target.Keeps;
import dev.holdfast.lock.benchmarks.plan.Target.Lead;
import dev.holdfast.lock.benchmarks.plan.Target.Limit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * The catalogue. Every workload has a row on every backend that can run it. The default run is the
 * headline rows, the full run adds every other with a target and a choice of the rest, and any row
 * runs when named.
 */
public final class Rows {
  private static final Map<String, Row> ALL = new LinkedHashMap<>();
  private static final Map<Row, List<Target>> TARGETS = new HashMap<>();
  private static final Set<Row> HEADLINE = new HashSet<>();
  private static final Set<Row> FULL = new HashSet<>();
  private static final Target FAIR_SHARE = new Limit(Metric.SHARE, 0.5);

  static {
    for (Backend backend : Backend.values()) {
      for (Link link : Link.values()) {
        Workloads.all().stream()
            .map(workload -> new Row(backend, workload, link))
            .filter(Row::isPossible)
            .forEach(row -> ALL.put(row.name(), row));
      }
    }
    setHeadlineTargets();
    HEADLINE.addAll(TARGETS.keySet());
    setOtherTargets();
    chooseFullRun();
  }

  private Rows() {}

  private static void setHeadlineTargets() {
    aim("local-1", times(1));
    aim("local-2", times(2));
    aim("redis-1", times(2));
    aim("redis-64", times(2.5));
    aim("redis-hot", times(5), new Lead(P99, 3), FAIR_SHARE);
    aim("redlock-1", times(4));
    aim("redlock-64", times(10));
    aim("redlock-hot", times(10), FAIR_SHARE);
    aim("redlock-try-1-frozen", new Keeps(0.8, named("redlock-1")));
    aim("zookeeper-1", times(1.1));
    aim("zookeeper-64", times(3));
    aim("zookeeper-hot", times(5), FAIR_SHARE);
    aim("hazelcast-1", times(1.5));
    aim("hazelcast-64", times(1));
    aim("hazelcast-hot", times(3), FAIR_SHARE);
  }

  private static void setOtherTargets() {
    for (String backend : List.of("redis-", "zookeeper-")) {
      for (String kind : List.of("read-64", "semaphore-64", "fair-64", "multi-64")) {
        aim(backend + kind, times(2));
      }
      for (String kind : List.of("rw-hot", "semaphore-hot", "fair-hot", "multi-hot")) {
        aim(backend + kind, times(2), FAIR_SHARE);
      }
    }
    aim("redis-hot-1ms", times(1), new Lead(P99, 2), FAIR_SHARE);
    aim("redis-annotation-1", times(2));
    aim("local-annotation-1", new Adds(1));
    aim("local-held", new Limit(Metric.BYTES_PER_LOCK, 500));
    aim("redis-held", new Limit(Metric.BYTES_PER_LOCK, 500));
    aim("local-names", new Limit(Metric.HEAP_GROWTH, 1000));
    aim("redis-renewed", new Limit(Metric.LOST, 0));
    aim("redis-waiters", new Limit(Metric.THREADS, 6));
    aim("redis-threads", new Limit(Metric.THREADS, 6));
    aim("redlock-threads", new Limit(Metric.THREADS, 6));
  }

  private static void chooseFullRun() {
    add("local", "16 fresh-1 hot zipf withlock-1 lease-1 async-1 reentry busy first");
    add("redis", "7 256 fresh-64 hot-0 jvms zipf 1-rtt 64-rtt hot-rtt first holders");
    add("redis", "write-64 multi-large annotation-64 fixed-1 async-1 async-64");
    add("redis", "lease-1 reentry islocked busy");
    add("sentinel", "1 64");
    add("cluster", "1 64");
    add("redlock", "256 zipf 1-rtt try-64-frozen first");
    add("zookeeper", "256 fresh-64 zipf jvms 64-rtt first");
    add("hazelcast", "256 fresh-64 zipf jvms 64-rtt first");
  }

  private static Target times(double ratio) {
    return new Lead(THROUGHPUT, ratio);
  }

  private static void aim(String name, Target... targets) {
    TARGETS.put(named(name), List.of(targets));
    FULL.add(named(name));
  }

  private static void add(String backend, String workloads) {
    Arrays.stream(workloads.split(" ")).forEach(id -> FULL.add(named(backend + "-" + id)));
  }

  /** Returns every row, backend by backend. */
  public static List<Row> all() {
    return List.copyOf(ALL.values());
  }

  /** Returns a row's targets, of which it may have none. */
  public static List<Target> targets(Row row) {
    return TARGETS.getOrDefault(row, List.of());
  }

  /**
   * Finds a row by its name.
   *
   * @throws IllegalArgumentException if there is none
   */
  public static Row named(String name) {
    Row row = ALL.get(name);
    if (row == null) {
      throw unknown(name);
    }
    return row;
  }

  /**
   * Returns the rows that any filter matches, or the whole run if there are no filters. A filter is
   * a row's name, or else whole words of names, in which {@code *} stands for anything. Words match
   * within the run, and look further only where it has no such row.
   *
   * @throws IllegalArgumentException if a filter matches nothing
   */
  public static List<Row> select(List<String> filters, boolean full) {
    Set<Row> chosen = new HashSet<>();
    for (String filter : filters.isEmpty() ? List.of("*") : filters) {
      chosen.addAll(matching(filter.strip().toLowerCase(Locale.ROOT), full));
    }
    return ALL.values().stream().filter(chosen::contains).toList();
  }

  private static List<Row> matching(String filter, boolean full) {
    if (ALL.containsKey(filter)) {
      return List.of(named(filter));
    }
    String words =
        Arrays.stream(filter.split("\\*", -1)).map(Pattern::quote).collect(joining(".*"));
    Predicate<String> matches = Pattern.compile("(^|-)" + words + "(-|$)").asPredicate();
    return List.of(full ? FULL : HEADLINE, FULL, ALL.values()).stream()
        .map(rows -> rows.stream().filter(row -> matches.test(row.name())).toList())
        .filter(rows -> !rows.isEmpty())
        .findFirst()
        .orElseThrow(() -> unknown(filter));
  }

  private static IllegalArgumentException unknown(String filter) {
    return new IllegalArgumentException(
        "No row matches '" + filter + "'. bin/bench --list --full shows their names.");
  }
}
