package dev.holdfast.lock;

/**
 * Hears a factory's events, one at a time and shortly after they happen, on a background thread. It
 * cannot delay or fail a lock: what it throws is logged, and events are dropped while it is more
 * than 65,536 behind.
 */
@FunctionalInterface
public interface LockListener {
  /** Takes one event. */
  void on(LockEvent event);
}
