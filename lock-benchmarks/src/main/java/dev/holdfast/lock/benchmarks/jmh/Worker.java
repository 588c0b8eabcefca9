package dev.holdfast.lock.benchmarks.jmh;

import dev.holdfast.lock.benchmarks.contenders.Cycle;
import dev.holdfast.lock.benchmarks.contenders.Operation;
import dev.holdfast.lock.benchmarks.plan.Loop;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.commons.math3.random.Well19937c;

/** One thread's part in a loop. */
final class Worker {
  private static final int OWN_NAMES = 16;
  private static final int ZIPF_DRAWS = 4096;

  private final Loop loop;
  private final Board board;
  private final int thread;
  private final String prefix;
  private final Operation[] operations;
  private final Cycle[] cycles;
  private final Runnable guarded = this::work;

  /** The names to ask for in turn, and their numbers. Their count is a power of two. */
  private final int[] numbers;

  private final String[] names;
  private long turns;
  private int step;
  private long grantedAt;

  Worker(Loop loop, List<Cycle> cycles, Board board, String run, int thread) {
    this.loop = loop;
    this.board = board;
    this.thread = thread;
    this.prefix = run + (loop.isContended() ? "-" : "-" + thread + "-");
    this.operations = loop.mix().toArray(Operation[]::new);
    this.cycles = cycles.toArray(Cycle[]::new);
    this.numbers =
        switch (loop.names()) {
          case ONE, FRESH -> new int[1];
          case OWN -> IntStream.range(0, OWN_NAMES).toArray();
          case ZIPF ->
              Arrays.stream(
                      new ZipfDistribution(new Well19937c(thread), Board.NAMES, 1)
                          .sample(ZIPF_DRAWS))
                  .map(rank -> rank - 1)
                  .toArray();
        };
    this.names = Arrays.stream(numbers).mapToObj(number -> prefix + number).toArray(String[]::new);
  }

  List<String> names() {
    return List.of(names);
  }

  /**
   * Runs a cycle with nothing round it, for locks that cost less than reading the clock. The caller
   * counts the turns, since two workers can share a cache line and JMH pads only its own states.
   */
  void cycle(long turn) throws Exception {
    cycles[0].run(name(turn), () -> {});
  }

  /** Runs a checked and counted cycle, and returns the nanoseconds until it was answered. */
  long timedCycle() throws Exception {
    String name = name(turns);
    long askedAt = System.nanoTime();
    step = (int) ((turns + thread) % cycles.length);
    cycles[step].run(name, guarded);
    board.setTurns(thread, ++turns);
    return (operations[step].needsHolder() ? System.nanoTime() : grantedAt) - askedAt;
  }

  private String name(long turn) {
    return loop.names() == Loop.Names.FRESH ? prefix + turn : names[position(turn)];
  }

  private int position(long turn) {
    return (int) turn & (names.length - 1);
  }

  private void work() {
    grantedAt = System.nanoTime();
    if (loop.isContended()) {
      int name = numbers[position(turns)];
      board.enter(name, operations[step]);
      while (System.nanoTime() - grantedAt < loop.workMicros() * 1000L) {
        Thread.onSpinWait();
      }
      board.leave(name, operations[step]);
    }
  }
}
