package dev.holdfast.lock.torture.check;

import org.jspecify.annotations.Nullable;

/**
 * A place where a history breaks a rule.
 *
 * @param excuse the recorded fault under which the rule is not promised; none for a violation
 */
public record Finding(Rule rule, long at, String what, @Nullable String excuse) {
  static Finding violation(Rule rule, long at, String what) {
    return new Finding(rule, at, what, null);
  }

  /** Says whether a promise was broken. */
  public boolean isViolation() {
    return excuse == null;
  }
}
