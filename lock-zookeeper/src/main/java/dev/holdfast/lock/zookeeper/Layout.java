package dev.holdfast.lock.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Maps the names of a namespace one-to-one onto paths. */
final class Layout {
  /** The parent of the jobs' markers. No name's segment starts with {@code %t}. */
  static final String MARKERS = "%ticks";

  /** Keeps the paths of 10,000 names within what one session may own: see {@link Session}. */
  private static final int LONGEST_PLAIN_BYTES = 80;

  private static final Set<String> RESERVED = Set.of(".", "..", "zookeeper");
  private static final Pattern ESCAPE = Pattern.compile("%([0-9A-F]{2})|%u([0-9A-F]{4})");
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  /** The parent of the names' nodes, empty at the top of the tree. */
  private final String root;

  /** With no namespace, names are the paths that Curator's own locks use. */
  final boolean isSharedWithCurator;

  Layout(String base, String namespace) {
    this.isSharedWithCurator = namespace.isEmpty();
    this.root = isSharedWithCurator ? base : base + "/" + escape(namespace);
  }

  String root() {
    return root.isEmpty() ? "/" : root;
  }

  String lock(String name) {
    return under(segment(name));
  }

  String marker(String job) {
    return under(MARKERS + "/" + segment(job));
  }

  String under(String segment) {
    return root + "/" + segment;
  }

  private String segment(String name) {
    String escaped = escape(name);
    byte[] bytes = escaped.getBytes(UTF_8);
    if (isSharedWithCurator || bytes.length <= LONGEST_PLAIN_BYTES) {
      return escaped;
    }
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(bytes);
      return "%h" + Base64.getUrlEncoder().withoutPadding().encodeToString(digest);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("Every JVM has SHA-256", e);
    }
  }

  /** Escapes only what a path cannot hold, so most names are the same path as in Curator. */
  static String escape(String text) {
    boolean reserved = RESERVED.contains(text);
    StringBuilder escaped = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '/' || c == '%' || Character.isISOControl(c) || (reserved && i == 0)) {
        escaped.append('%').append(HEX.toHexDigits((byte) c));
      } else if ((c >= 0xD800 && c <= 0xF8FF) || c >= 0xFFF0) {
        escaped.append("%u").append(HEX.toHexDigits(c));
      } else {
        escaped.append(c);
      }
    }
    return escaped.toString();
  }

  static String unescape(String escaped) {
    return ESCAPE
        .matcher(escaped)
        .replaceAll(
            found -> {
              String digits = found.group(1) == null ? found.group(2) : found.group(1);
              return Matcher.quoteReplacement(Character.toString(HexFormat.fromHexDigits(digits)));
            });
  }
}
