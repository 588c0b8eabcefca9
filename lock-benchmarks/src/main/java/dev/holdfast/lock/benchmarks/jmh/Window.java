package dev.holdfast.lock.benchmarks.jmh;

import java.util.Arrays;
import java.util.LongSummaryStatistics;

/**
 * Every thread's turns between two moments. JMH adds up rates that each thread took over a span of
 * its own, which credits an unfair lock for the time that its starved threads waited to begin.
 */
final class Window {
  private final Board board;
  private volatile boolean opened;
  private volatile boolean closed;
  private long[] turns = {};
  private long nanos;

  Window(Board board) {
    this.board = board;
  }

  void open() {
    if (!opened) {
      synchronized (this) {
        if (!opened) {
          turns = board.turns();
          nanos = System.nanoTime();
          opened = true;
        }
      }
    }
  }

  void close() {
    if (!closed) {
      synchronized (this) {
        if (opened && !closed) {
          long[] now = board.turns();
          Arrays.setAll(turns, thread -> now[thread] - turns[thread]);
          nanos = System.nanoTime() - nanos;
          closed = true;
        }
      }
    }
  }

  boolean isClosed() {
    return closed;
  }

  synchronized double turnsPerSecond() {
    return Arrays.stream(turns).sum() * 1e9 / nanos;
  }

  /** The slowest thread's turns as a fraction of the fastest's. */
  synchronized double share() {
    LongSummaryStatistics spread = Arrays.stream(turns).summaryStatistics();
    return spread.getMin() / (double) Math.max(spread.getMax(), 1);
  }

  /** The fraction of all turns that went to the first so many threads. */
  synchronized double partOf(int threads) {
    return Arrays.stream(turns, 0, threads).sum()
        / (double) Math.max(Arrays.stream(turns).sum(), 1);
  }
}
