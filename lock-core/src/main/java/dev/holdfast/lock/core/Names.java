package dev.holdfast.lock.core;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What a name may be, and how it is shown. */
final class Names {
  private static final int LONGEST = 1_024;
  private static final int MOST = 10_000;
  private static final int LONGEST_SHOWN = 200;

  private Names() {}

  static String check(String name) {
    int length = requireNonNull(name, "A lock's name must not be null").length();
    // Most names show by their first character that they are not blank, at a fraction of the cost.
    if ((length == 0 || name.charAt(0) <= ' ' || name.charAt(0) > '~') && name.isBlank()) {
      throw new IllegalArgumentException("A lock's name must not be blank");
    }
    if (length > LONGEST && name.codePointCount(0, length) > LONGEST) {
      throw new IllegalArgumentException(
          "A lock's name may have %d characters, but %s has %d"
              .formatted(LONGEST, quote(name), name.codePointCount(0, length)));
    }
    for (int i = 0; i < length; i++) {
      if (Character.isSurrogate(name.charAt(i))) {
        return checkPairs(name);
      }
    }
    return name;
  }

  /** Every store would turn half a pair into a question mark, making two names one. */
  private static String checkPairs(String name) {
    if (name.codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE)) {
      throw new IllegalArgumentException(
          "A lock's name must be Unicode text, but " + quote(name) + " has half a surrogate pair");
    }
    return name;
  }

  /** Returns the distinct names in the order in which every process takes them. */
  static List<String> checkAndSort(Collection<String> names) {
    Set<String> sorted = new TreeSet<>();
    for (String name : requireNonNull(names, "names")) {
      sorted.add(check(name));
    }
    if (sorted.isEmpty() || sorted.size() > MOST) {
      throw new IllegalArgumentException(
          "A lock takes from 1 to " + MOST + " names, but was given " + sorted.size());
    }
    return List.copyOf(sorted);
  }

  /** Shows a name in a message, where it must not be able to forge a log line. */
  static String quote(String name) {
    StringBuilder shown = new StringBuilder("'");
    name.codePoints()
        .limit(LONGEST_SHOWN)
        .forEach(
            point -> {
              switch (Character.getType(point)) {
                case Character.CONTROL,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR ->
                    shown.append("\\u%04x".formatted(point));
                default -> shown.appendCodePoint(point);
              }
            });
    return shown
        .append(name.codePointCount(0, name.length()) > LONGEST_SHOWN ? "...'" : "'")
        .toString();
  }
}
