package dev.holdfast.lock.benchmarks.plan;

/** What a row does, on whichever backend. */
public sealed interface Workload permits Loop, Probe {
  /** Returns its part of a row's name. */
  String id();

  /** Says what it does. */
  String description();

  /** Returns the metric that contenders are compared by. */
  Metric metric();
}
