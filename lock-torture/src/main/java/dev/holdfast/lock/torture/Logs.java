package dev.holdfast.lock.torture;

import java.nio.file.Path;
import java.util.Map;

/** Sends a JVM's warnings to a file beside the history. */
final class Logs {
  private static final String PREFIX = "org.slf4j.simpleLogger.";

  private Logs() {}

  static Map<String, String> settingsFor(Path file) {
    return Map.of(
        PREFIX + "logFile", file.toString(),
        PREFIX + "defaultLogLevel", "warn",
        PREFIX + "showDateTime", "true",
        PREFIX + "dateTimeFormat", "HH:mm:ss.SSS");
  }
}
