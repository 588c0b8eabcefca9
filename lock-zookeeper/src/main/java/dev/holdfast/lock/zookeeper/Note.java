package dev.holdfast.lock.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.lock.core.spi.Origin;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a ticket's node says about its owner, in three lines.
 *
 * @param name the lock's name, which a hashed path does not tell
 */
record Note(Origin origin, Duration lease, String name) {
  private static final Pattern FORM =
      Pattern.compile("([^\n]*)\n([0-9]{1,10})\n(.+)", Pattern.DOTALL);

  /** Returns null for the data of another library. */
  static @Nullable Note parse(String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      return null;
    }
    return new Note(
        Origin.parse(form.group(1)),
        Duration.ofMillis(Long.parseLong(form.group(2))),
        Layout.unescape(form.group(3)));
  }

  byte[] toBytes() {
    return (origin + "\n" + lease.toMillis() + "\n" + Layout.escape(name)).getBytes(UTF_8);
  }
}
