package dev.holdfast.lock.core.spi;

/** How a store speaks up about a claim unasked. Any thread may call these; they do not block. */
public interface Signals {
  /** Hints that an attempt may now succeed. A missed hint costs up to a second, never safety. */
  void retry();

  /** States that the grant is gone. */
  void lost(String reason);
}
