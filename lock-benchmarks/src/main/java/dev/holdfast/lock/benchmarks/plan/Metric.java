package dev.holdfast.lock.benchmarks.plan;

/** A quantity that a trial reports. */
public enum Metric {
  THROUGHPUT("throughput", "cycles/s", "ops/s"),
  P50("wait.p50", "p50 wait", "us"),
  P99("wait.p99", "p99 wait", "us"),
  P999("wait.p99.9", "p99.9 wait", "us"),
  LONGEST("wait.max", "longest wait", "us"),
  SHARE("share", "share", "slowest/fastest"),
  CLIENT_CPU("cpu.client", "client CPU", "us"),
  SERVER_CPU("cpu.server", "server CPU", "us"),
  COMMANDS("commands", "commands", "#/op"),
  ALLOCATED("gc.alloc.rate.norm", "bytes", "B/op"),
  COMPILING("compiling", "JIT busy", "%"),
  ELAPSED("elapsed", "time", "us"),
  BYTES_PER_LOCK("heap.lock", "bytes per lock", "B"),
  HEAP_GROWTH("heap.growth", "heap growth in KB", "KB"),
  THREADS("threads", "threads", "#"),
  LOST("lost", "locks lost", "#");

  private final String key;
  private final String heading;
  private final String unit;

  Metric(String key, String heading, String unit) {
    this.key = key;
    this.heading = heading;
    this.unit = unit;
  }

  /** Returns its name among the secondary metrics in JMH's JSON. */
  public String key() {
    return key;
  }

  /** Returns its name in a table. */
  public String heading() {
    return heading;
  }

  /** Returns the unit that it is recorded in. */
  public String unit() {
    return unit;
  }

  /** Says which way is better. */
  public boolean moreIsBetter() {
    return this == THROUGHPUT || this == SHARE;
  }

  /** Writes a value for people, to three significant digits. */
  public String format(double value) {
    if (!unit.equals("us")) {
      return Estimate.round(value) + (unit.equals("%") ? "%" : "");
    }
    if (value < 1e3) {
      return Estimate.round(value) + " µs";
    }
    return value < 1e6 ? Estimate.round(value / 1e3) + " ms" : Estimate.round(value / 1e6) + " s";
  }
}
