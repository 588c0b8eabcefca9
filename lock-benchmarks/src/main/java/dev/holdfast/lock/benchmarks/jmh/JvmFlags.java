package dev.holdfast.lock.benchmarks.jmh;

import dev.holdfast.lock.benchmarks.plan.Backend;
import java.util.List;
import java.util.stream.Stream;

/** The flags of every JVM that does measured work, be it client or server. */
public final class JvmFlags {
  /** The first two undo the tuning for a quick start that the test kit gives a child JVM. */
  private static final List<String> COMMON =
      List.of(
          "-XX:TieredStopAtLevel=4",
          "-XX:-UseSerialGC",
          "-XX:+UseG1GC",
          "-Xms512m",
          "-Xmx512m",
          // Or the first pass through the heap would time the operating system's page faults.
          "-XX:+AlwaysPreTouch",
          "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");

  /** Hazelcast asks for these, to run at its best. */
  private static final List<String> HAZELCAST =
      List.of(
          "--add-modules=java.se",
          "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
          "--add-opens=java.base/java.lang=ALL-UNNAMED",
          "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
          "--add-opens=java.management/sun.management=ALL-UNNAMED",
          "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED");

  private JvmFlags() {}

  /** Returns the flags for a backend's rows. */
  public static List<String> of(Backend backend) {
    return backend == Backend.HAZELCAST
        ? Stream.concat(COMMON.stream(), HAZELCAST.stream()).toList()
        : COMMON;
  }
}
