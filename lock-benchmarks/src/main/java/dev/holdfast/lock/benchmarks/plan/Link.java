package dev.holdfast.lock.benchmarks.plan;

/** What lies between the clients and the servers. */
public enum Link {
  DIRECT("", ""),
  DELAYED("-rtt", ", 1 ms of added round trip"),
  FROZEN("-frozen", ", one master frozen");

  final String suffix;
  final String description;

  Link(String suffix, String description) {
    this.suffix = suffix;
    this.description = description;
  }

  boolean suits(Backend backend) {
    return switch (this) {
      case DIRECT -> true;
      case FROZEN -> backend == Backend.REDLOCK;
      // Sentinel and Cluster tell their clients the servers' own addresses.
      case DELAYED ->
          backend != Backend.LOCAL && backend != Backend.SENTINEL && backend != Backend.CLUSTER;
    };
  }
}
