package dev.holdfast.lock.redis.wire;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Access;
import dev.holdfast.lock.core.spi.Origin;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Modes and grants as {@code locks.lua} writes them. */
final class Modes {
  private Modes() {}

  static String of(Access access) {
    return switch (access.mode()) {
      case EXCLUSIVE -> "x";
      case READ -> "r";
      case PERMIT -> "p" + access.permits();
    };
  }

  static Access parse(String mode) {
    return switch (mode) {
      case "x" -> Access.EXCLUSIVE;
      case "r" -> Access.READ;
      default -> new Access(HoldMode.PERMIT, Integer.parseInt(mode.substring(1)));
    };
  }

  /** Reads {@code {ms left, mode, claim, since, origin}}. A foreign one has no claim or since. */
  static Holder holder(String name, List<?> grant) {
    String since = (String) grant.get(3);
    return Origin.parse((String) grant.get(4))
        .holding(
            name,
            parse((String) grant.get(1)).mode(),
            since.isEmpty() ? null : Instant.ofEpochMilli(Long.parseLong(since)),
            Duration.ofMillis((Long) grant.get(0)),
            (String) grant.get(2));
  }
}
