package dev.holdfast.lock.torture.check;

/** What the checker demands of a history. */
public enum Rule {
  EXCLUSION("no two valid holders overlap"),
  PERMITS("permits are never exceeded"),
  TOKENS("tokens rise"),
  UPDATES("no fenced update is lost"),
  TICKS("no tick runs twice or out of order"),
  DEADLINES("every call meets its deadline"),
  RECOVERY("grants resume after each fault"),
  API("no unexpected exception or state");

  final String text;

  Rule(String text) {
    this.text = text;
  }
}
