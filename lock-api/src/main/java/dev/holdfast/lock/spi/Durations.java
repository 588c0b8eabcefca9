package dev.holdfast.lock.spi;

import dev.holdfast.lock.LockConfigurationException;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads durations as people type them. */
final class Durations {
  private static final Pattern PART = Pattern.compile("\\s*(\\d+(?:\\.\\d+)?)\\s*([a-z]+)");

  private Durations() {}

  /** Reads {@code 500ms}, {@code 1.5s}, {@code 1m30s}, {@code 2 minutes} or {@code PT30S}. */
  static Duration parse(String option, String text) {
    String typed = text.strip().toLowerCase(Locale.ROOT);
    try {
      return typed.startsWith("p") ? Duration.parse(typed) : sumOfParts(typed);
    } catch (DateTimeException | ArithmeticException e) {
      throw new LockConfigurationException(
          "The option '%s' is '%s', but needs a duration with a unit, such as 500ms, 30s, 2m or PT30S."
              .formatted(option, text));
    }
  }

  private static Duration sumOfParts(String typed) {
    Matcher part = PART.matcher(typed);
    BigDecimal millis = BigDecimal.ZERO;
    do {
      if (!part.lookingAt()) {
        throw new DateTimeException("no number and unit");
      }
      millis = millis.add(new BigDecimal(part.group(1)).multiply(millisIn(part.group(2))));
      part.region(part.end(), typed.length());
    } while (part.regionStart() < typed.length());
    return Duration.ofMillis(millis.toBigInteger().longValueExact());
  }

  private static BigDecimal millisIn(String unit) {
    return BigDecimal.valueOf(
        switch (unit) {
          case "ms", "millis", "millisecond", "milliseconds" -> 1;
          case "s", "sec", "secs", "second", "seconds" -> 1_000;
          case "m", "min", "mins", "minute", "minutes" -> 60_000;
          case "h", "hr", "hour", "hours" -> 3_600_000;
          case "d", "day", "days" -> 86_400_000;
          default -> throw new DateTimeException("unknown unit");
        });
  }
}
