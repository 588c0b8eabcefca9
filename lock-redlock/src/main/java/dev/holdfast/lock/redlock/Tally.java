package dev.holdfast.lock.redlock;

/**
 * The quorum rule. Any two majorities share a master, so two rivals cannot both win.
 *
 * @param spoilt masters that failed, or whose answer does not count
 */
record Tally(int masters, int yes, int no, int spoilt) {
  enum Vote {
    YES,
    NO,
    SPOILT
  }

  enum Outcome {
    /** A majority said yes. */
    WON,
    /** A majority said no. */
    REFUSED,
    /** A majority voted, and did not agree. */
    SPLIT,
    /** Too many votes are spoilt, or were given up, for the rest to be a majority. */
    NO_QUORUM,
    /** A split so far, which the masters that have not answered could still decide. */
    CLOSE,
    /** Too few have voted yet. */
    OPEN
  }

  static int majorityOf(int masters) {
    return masters / 2 + 1;
  }

  Outcome outcome() {
    int majority = majorityOf(masters);
    int pending = masters - yes - no - spoilt;
    if (yes >= majority) {
      return Outcome.WON;
    } else if (no >= majority) {
      return Outcome.REFUSED;
    } else if (yes + no >= majority) {
      return Math.max(yes, no) + pending >= majority ? Outcome.CLOSE : Outcome.SPLIT;
    }
    return masters - spoilt >= majority ? Outcome.OPEN : Outcome.NO_QUORUM;
  }
}
