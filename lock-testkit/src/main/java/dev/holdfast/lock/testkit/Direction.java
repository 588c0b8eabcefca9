package dev.holdfast.lock.testkit;

/** The traffic that a network fault touches. */
public enum Direction {
  /** From the client to the server. */
  REQUESTS,
  /** From the server to the client. */
  REPLIES,
  /** Both ways. */
  BOTH
}
