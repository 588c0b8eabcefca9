package dev.holdfast.lock.testkit;

import java.time.Duration;
import java.util.List;

/**
 * The path between clients and a store, and the ways in which it can fail. A fault touches open and
 * later connections alike, and lasts until {@link #heal}. Thread-safe.
 */
public interface Network extends AutoCloseable {
  /** Returns a network whose every fault strikes all of these, and that closes them. */
  static Network of(List<? extends Network> paths) {
    return new JoinedNetwork(List.copyOf(paths));
  }

  /** Delays traffic by this much each way: {@code BOTH} and 500 µs add 1 ms to a round trip. */
  void delay(Direction direction, Duration delay);

  /** Holds traffic back, a hang-up included, and delivers it in order on healing. */
  void hold(Direction direction);

  /** Discards traffic without a sign to either side. Healing cuts connections that lost any. */
  void drop(Direction direction);

  /** Resets every open connection, and discards what was held back. New ones are accepted. */
  void cut();

  /** Cuts every connection, and refuses new ones. */
  void refuse();

  /** Ends every fault. */
  void heal();

  /** Returns how many bytes have arrived and have not been passed on or discarded. */
  long pendingBytes(Direction direction);

  /** Returns how many connections are open. */
  int connections();

  /** Cuts every connection and stops for good. */
  @Override
  void close();
}
