package dev.holdfast.lock.torture.history;

/** What an {@link Event} says, and what its subject and value mean. Lengths are in nanoseconds. */
public enum Kind {
  /** The run began. The subject describes it, and the value is the lease. */
  START,
  /** A client has opened its factory. */
  READY,
  /** A client will keep asking for the name in the subject. */
  WANTS,
  /** A client was killed. */
  KILLED,
  /** A client's heartbeat did not run for the length in the value, which ended now. */
  STALL,
  /** A call began. The value is how long it may take. */
  CALL,
  /** The call with this id ended, as the subject says. */
  RETURN,
  /** The call with this id holds the name in the subject alone, and saw that it was valid. */
  EXCLUSIVE,
  /** As {@link #EXCLUSIVE}, for a reader. */
  READ,
  /** As {@link #EXCLUSIVE}, for one of as many permits as the value. */
  PERMIT,
  /** The hold with this id was still valid at this time or later. */
  VALID,
  /** The hold with this id saw that it was no longer valid. */
  LOST,
  /** The hold with this id has the fencing token in the value for the name in the subject. */
  TOKEN,
  /** The call with this id ran the tick in the value of the job in the subject. */
  TICK,
  /** A client saw something that the API rules out. */
  ERROR,
  /** The counter that checks tokens acknowledged the value. */
  FENCED_WRITE,
  /** The counter that checks tokens refused a stale one, which is the value. */
  REFUSED,
  /** The counter that checks nothing acknowledged the value. */
  PLAIN_WRITE,
  /** The fault in the subject began. */
  FAULT,
  /** Every fault has ended, and the servers say that they are healthy. */
  HEALED,
  /**
   * The fault in the id may have made the store forget who holds the name in the subject, at some
   * time in the length that ended now. The store's documentation says so of that fault.
   */
  FORGOT_HOLDS,
  /** As {@link #FORGOT_HOLDS}, for the latest tick of a job. */
  FORGOT_TICKS
}
