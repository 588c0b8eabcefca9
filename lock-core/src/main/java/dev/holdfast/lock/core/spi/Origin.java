package dev.holdfast.lock.core.spi;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.Holder;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The process that holds a grant, in the one form that every store records: {@code pid@host}. */
public record Origin(long process, String host) {
  /** This process. */
  public static final Origin HERE = new Origin(ProcessHandle.current().pid(), localHost());

  /** A holder from another library. */
  public static final Origin UNKNOWN = new Origin(-1, "unknown");

  private static final Pattern FORM = Pattern.compile("([0-9]{1,18})@(.+)");

  private static String localHost() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "unknown";
    }
  }

  /** Reads what {@link #toString} wrote. Any other text is {@link #UNKNOWN}. */
  public static Origin parse(String text) {
    Matcher form = FORM.matcher(text);
    return form.matches() ? new Origin(Long.parseLong(form.group(1)), form.group(2)) : UNKNOWN;
  }

  /** Describes a grant to this process. */
  public Holder holding(
      String name, HoldMode mode, @Nullable Instant since, Duration timeLeft, String grant) {
    return new Holder(name, mode, host, process, since, timeLeft, grant);
  }

  @Override
  public String toString() {
    return process + "@" + host;
  }
}
