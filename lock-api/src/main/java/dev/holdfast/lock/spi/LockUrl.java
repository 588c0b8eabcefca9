package dev.holdfast.lock.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.lock.LockConfigurationException;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A store's URL: {@code scheme://user:password@host:port,host:port/path?option=value}. Immutable.
 *
 * <p>{@code java.net.URI} cannot read lists of hosts, underscores in host names, or passwords that
 * were pasted in unescaped. Errors never quote the parts that could be a misplaced password.
 */
public final class LockUrl {
  private static final Pattern SCHEME =
      Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):(//)?(.*)", Pattern.DOTALL);
  private static final Pattern OPTIONS_START = Pattern.compile("\\?[A-Za-z]+=|\\?(?=[^@]*$)");
  private static final Pattern HOST =
      Pattern.compile("(\\[[0-9A-Fa-f:.]+]|[\\p{L}\\p{N}_.-]+)(?::([0-9]{1,5}))?");
  private static final Pattern STRAY_PERCENT = Pattern.compile("%(?![0-9A-Fa-f]{2})");

  private record Host(String name, int port) {}

  private final String scheme;
  private final String userInfo;
  private final List<Host> hosts;
  private final String path;
  private final Settings settings;

  private LockUrl(
      String scheme, String userInfo, List<Host> hosts, String path, Settings settings) {
    this.scheme = scheme;
    this.userInfo = userInfo;
    this.hosts = hosts;
    this.path = path;
    this.settings = settings;
  }

  /**
   * Reads a URL.
   *
   * @throws LockConfigurationException if it is malformed
   */
  public static LockUrl parse(String text) {
    Matcher url = SCHEME.matcher(requireNonNull(text, "url").strip());
    if (!url.matches() || (url.group(2) == null && !url.group(3).matches("(\\?.*)?"))) {
      throw new LockConfigurationException(
          (text.isBlank() ? "The lock URL is empty" : "The lock URL has no scheme")
              + ": write it like redis://localhost:6379, or local: for locks within this JVM.");
    }
    String rest = url.group(3);
    Matcher options = OPTIONS_START.matcher(rest);
    boolean hasOptions = options.find();
    String location = hasOptions ? rest.substring(0, options.start()) : rest;
    int at = location.lastIndexOf('@');
    String[] hostsAndPath = location.substring(at + 1).split("/", 2);
    return new LockUrl(
        url.group(1).toLowerCase(Locale.ROOT),
        location.substring(0, Math.max(at, 0)),
        parseHosts(hostsAndPath[0]),
        hostsAndPath.length == 1 ? "" : decode(hostsAndPath[1].replaceFirst("/+$", "")),
        Settings.parse(hasOptions ? rest.substring(options.start() + 1) : ""));
  }

  private static List<Host> parseHosts(String list) {
    List<Host> hosts = new ArrayList<>();
    for (String entry : list.isEmpty() ? new String[0] : list.split(",", -1)) {
      Matcher host = HOST.matcher(entry.strip());
      if (!host.matches()) {
        throw new LockConfigurationException(
            "Address %d in the lock URL is not a host or host:port. A password goes before an @, as in redis://:password@host:6379."
                .formatted(hosts.size() + 1));
      }
      int port = host.group(2) == null ? -1 : Integer.parseInt(host.group(2));
      if (port == 0 || port > 65_535) {
        throw new LockConfigurationException(
            "The port of " + host.group(1) + " in the lock URL must be from 1 to 65535.");
      }
      hosts.add(new Host(host.group(1), port));
    }
    return List.copyOf(hosts);
  }

  /** Undoes percent-escapes. A plus sign, and a percent sign that starts no escape, stay. */
  static String decode(String text) {
    return URLDecoder.decode(
        STRAY_PERCENT.matcher(text).replaceAll("%25").replace("+", "%2B"), UTF_8);
  }

  /** Returns this URL with other options in place of its own. */
  public LockUrl with(Settings settings) {
    return new LockUrl(scheme, userInfo, hosts, path, settings);
  }

  /** Returns the scheme, in lower case. */
  public String scheme() {
    return scheme;
  }

  /** Returns the user, if the URL has {@code user:password@}. */
  public Optional<String> user() {
    return decodeIfPresent(userInfo.substring(0, Math.max(userInfo.indexOf(':'), 0)));
  }

  /** Returns the password. As for {@code redis-cli}, a lone word before the {@code @} is one. */
  public Optional<String> password() {
    return decodeIfPresent(userInfo.substring(userInfo.indexOf(':') + 1));
  }

  private static Optional<String> decodeIfPresent(String text) {
    return text.isEmpty() ? Optional.empty() : Optional.of(decode(text));
  }

  /** Says whether the URL names any host. */
  public boolean hasAddress() {
    return !hosts.isEmpty();
  }

  /**
   * Returns each address as {@code host:port}.
   *
   * @throws LockConfigurationException if there is none
   */
  public List<String> addresses(int usualPort) {
    if (hosts.isEmpty()) {
      throw new LockConfigurationException(
          "The lock URL names no host: write it like %s://localhost:%d."
              .formatted(scheme, usualPort));
    }
    return hosts.stream()
        .map(host -> host.name + ":" + (host.port < 0 ? usualPort : host.port))
        .toList();
  }

  /** Returns the path without its outer slashes, which is empty if there is none. */
  public String path() {
    return path;
  }

  /** Returns the options. */
  public Settings settings() {
    return settings;
  }

  /** Returns the URL without its credentials and options. */
  @Override
  public String toString() {
    String addresses =
        hosts.stream()
            .map(host -> host.port < 0 ? host.name : host.name + ":" + host.port)
            .collect(Collectors.joining(","));
    return scheme
        + (hosts.isEmpty() ? ":" : "://" + addresses)
        + (path.isEmpty() ? "" : "/" + path);
  }
}
