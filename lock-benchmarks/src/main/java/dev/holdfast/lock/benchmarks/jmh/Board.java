package dev.holdfast.lock.benchmarks.jmh;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.holdfast.lock.benchmarks.contenders.Operation;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.stream.IntStream;

/**
 * Who is inside each contended name, and how many turns each thread has had. It lies in a mapped
 * file, so that one check covers threads and JVMs alike. Thread-safe.
 */
final class Board {
  static final int NAMES = 1000;

  /** Far enough apart that two counters never share a cache line. */
  private static final int STRIDE = 128;

  private static final long EXCLUSIVE = 1L << 32;
  private static final VarHandle CELL =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  private final ByteBuffer cells;
  private final int threads;

  Board(Path file, int threads) throws IOException {
    this.threads = threads;
    try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
      this.cells = channel.map(FileChannel.MapMode.READ_WRITE, 0, turnsAt(threads));
    }
  }

  /** Fails if the lock has let in more holders than its kind allows. */
  void enter(int name, Operation operation) {
    long inside = (long) CELL.getAndAdd(cells, name * STRIDE, weight(operation));
    long room =
        switch (operation) {
          case READ -> EXCLUSIVE;
          case SEMAPHORE -> Operation.PERMITS;
          default -> 1;
        };
    if (inside >= room) {
      throw new IllegalStateException(
          "Exclusion broken: %s was granted beside %d exclusive and %d shared holders"
              .formatted(operation, inside / EXCLUSIVE, inside % EXCLUSIVE));
    }
  }

  void leave(int name, Operation operation) {
    long unused = (long) CELL.getAndAdd(cells, name * STRIDE, -weight(operation));
  }

  private static long weight(Operation operation) {
    return operation == Operation.READ || operation == Operation.SEMAPHORE ? 1 : EXCLUSIVE;
  }

  void setTurns(int thread, long turns) {
    CELL.setOpaque(cells, turnsAt(thread), turns);
  }

  long[] turns() {
    return IntStream.range(0, threads)
        .mapToLong(thread -> (long) CELL.getOpaque(cells, turnsAt(thread)))
        .toArray();
  }

  private static int turnsAt(int thread) {
    return (NAMES + thread) * STRIDE;
  }
}
