package dev.holdfast.lock.core.spi;

/** What the store said to a release. */
public enum Release {
  /** Nothing of the claim is left, and there is no sign that a grant had ended early. */
  DONE,
  /** Nothing of the claim was there. If it had been granted, the grant was lost. */
  ABSENT,
  /**
   * As {@link #DONE}, but an attempt that got no answer may still land. The engine releases again,
   * for up to one lease from the first answer.
   */
  UNSETTLED
}
