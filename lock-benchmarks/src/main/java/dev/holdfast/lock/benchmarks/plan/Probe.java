package dev.holdfast.lock.benchmarks.plan;

/** A measurement that is taken once in a fresh JVM. All but the first are of Holdfast alone. */
public enum Probe implements Workload {
  FIRST_LOCK("first", "from a cold JVM to the end of its first cycle", Metric.ELAPSED),
  HELD("held", "100,000 locks held at once", Metric.BYTES_PER_LOCK),
  RENEWED("renewed", "100,000 locks held for two leases of 5 s", Metric.LOST),
  NAMES("names", "10 million names used once each", Metric.HEAP_GROWTH),
  WAITERS("waiters", "10,000 asynchronous waiters on 100 names", Metric.THREADS),
  THREADS("threads", "the threads of a factory that has been busy", Metric.THREADS),
  HOLDERS("holders", "holders() over 100,000 locks", Metric.ELAPSED);

  private final String id;
  private final String description;
  private final Metric metric;

  Probe(String id, String description, Metric metric) {
    this.id = id;
    this.description = description;
    this.metric = metric;
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public String description() {
    return description;
  }

  @Override
  public Metric metric() {
    return metric;
  }
}
