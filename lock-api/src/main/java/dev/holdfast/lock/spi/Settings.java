package dev.holdfast.lock.spi;

import dev.holdfast.lock.LockConfigurationException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A factory's options, as written in a URL's query: {@code lease=10s&namespace=shop:}. Immutable.
 */
public final class Settings {
  private static final Set<String> COMMON = Set.of("lease", "timeout", "namespace");

  private final Map<String, String> options;
  private final boolean guessed;
  private final Duration lease;
  private final Duration timeout;

  private Settings(Map<String, String> options, boolean guessed) {
    this.options = Map.copyOf(options);
    this.guessed = guessed;
    this.lease = duration("lease", "30s", Duration.ofMillis(100));
    this.timeout = duration("timeout", "2s", Duration.ofMillis(10));
  }

  /**
   * Reads options from a query, which may be empty.
   *
   * @throws LockConfigurationException if an option has no value, comes twice, or is out of range
   */
  public static Settings parse(String query) {
    Map<String, String> options = new HashMap<>();
    for (String pair : query.strip().replaceFirst("^\\?", "").split("&", -1)) {
      if (pair.isBlank()) {
        continue;
      }
      String[] nameAndValue = pair.split("=", 2);
      String name = nameAndValue[0].strip();
      if (nameAndValue.length == 1) {
        throw new LockConfigurationException(
            options.keySet().stream().anyMatch(key -> key.matches("(?i).*password"))
                ? "An option has no value. In a password, write & as %26."
                : "The option '" + name + "' has no value.");
      }
      if (options.put(name, LockUrl.decode(nameAndValue[1])) != null) {
        throw new LockConfigurationException("The option '" + name + "' is given twice.");
      }
    }
    return new Settings(options, false);
  }

  private Duration duration(String name, String usual, Duration least) {
    String text = options.getOrDefault(name, usual);
    Duration value = Durations.parse(name, text);
    if (value.compareTo(least) < 0 || value.compareTo(Duration.ofDays(1)) > 0) {
      throw new LockConfigurationException(
          "The option '%s' must be from %dms to 1d, but is '%s'."
              .formatted(name, least.toMillis(), text));
    }
    return value;
  }

  /** Returns these settings with one more option, unless that option is already set. */
  public Settings withDefault(String name, String value) {
    Map<String, String> more = new HashMap<>(options);
    more.putIfAbsent(name, value);
    return new Settings(more, guessed);
  }

  Settings guessed() {
    return new Settings(options, true);
  }

  /** Says whether the store was chosen by the classpath alone, with no URL or client. */
  public boolean isGuessed() {
    return guessed;
  }

  /**
   * Refuses every option but the common ones and these.
   *
   * @throws LockConfigurationException naming an unknown option
   */
  public Settings allowOnly(String... backendOptions) {
    Set<String> known = new TreeSet<>(COMMON);
    known.addAll(List.of(backendOptions));
    for (String name : options.keySet()) {
      if (!known.contains(name)) {
        throw new LockConfigurationException(
            "Unknown option '" + name + "'. This backend takes " + known + ".");
      }
    }
    return this;
  }

  /** Returns how long a hold lasts without renewal. */
  public Duration lease() {
    return lease;
  }

  /** Returns how long one call to the store may take. */
  public Duration timeout() {
    return timeout;
  }

  /** Returns the text that goes before every name in the store. */
  public String namespace() {
    return options.getOrDefault("namespace", "lock:");
  }

  /** Returns an option's text, if it was set. */
  public Optional<String> option(String name) {
    return Optional.ofNullable(options.get(name));
  }
}
