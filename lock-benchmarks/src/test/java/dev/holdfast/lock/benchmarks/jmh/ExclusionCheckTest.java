package dev.holdfast.lock.benchmarks.jmh;

import static dev.holdfast.lock.benchmarks.contenders.Operation.LOCK;
import static dev.holdfast.lock.benchmarks.contenders.Operation.PERMITS;
import static dev.holdfast.lock.benchmarks.contenders.Operation.READ;
import static dev.holdfast.lock.benchmarks.contenders.Operation.SEMAPHORE;
import static dev.holdfast.lock.benchmarks.contenders.Operation.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdfast.lock.benchmarks.contenders.Cycle;
import dev.holdfast.lock.benchmarks.contenders.Operation;
import dev.holdfast.lock.benchmarks.plan.Loop;
import dev.holdfast.lock.benchmarks.plan.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExclusionCheckTest {
  private Path file;
  private Board board;

  @BeforeEach
  void openBoard(@TempDir Path directory) throws IOException {
    file = Files.createFile(directory.resolve("board"));
    board = new Board(file, 2);
  }

  @Test
  void workersCatchALockThatLetsEveryoneIn() throws InterruptedException {
    List<Cycle> noLock = List.of((name, guarded) -> guarded.run());
    ExecutorService threads = Executors.newFixedThreadPool(2);
    try {
      var outcomes = new ExecutorCompletionService<Boolean>(threads);
      for (int thread = 0; thread < 2; thread++) {
        Loop loop = (Loop) Rows.named("local-hot").workload();
        Worker worker = new Worker(loop, noLock, board, "run", thread);
        var unused =
            outcomes.submit(
                () -> {
                  while (!Thread.interrupted()) {
                    worker.timedCycle();
                  }
                  return true;
                });
      }
      assertThat(outcomes.poll(1, TimeUnit.MINUTES))
          .failsWithin(Duration.ZERO)
          .withThrowableThat()
          .withMessageContaining("Exclusion broken");
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void holdersMayFollowEachOtherAndUseOtherNames() throws IOException {
    board.enter(0, LOCK);
    board.leave(0, LOCK);
    board.enter(0, LOCK);
    board.enter(Board.NAMES - 1, LOCK);

    assertRefused(new Board(file, 2), LOCK, "1 exclusive and 0 shared");
  }

  @Test
  void readersShareButKeepOutAWriter() {
    board.enter(0, READ);
    board.enter(0, READ);

    assertRefused(board, WRITE, "0 exclusive and 2 shared");
  }

  @Test
  void aWriterKeepsOutReaders() {
    board.enter(0, WRITE);

    assertRefused(board, READ, "1 exclusive and 0 shared");
  }

  @Test
  void aSemaphoreLetsInItsPermitsAndNoMore() {
    for (int i = 0; i < PERMITS; i++) {
      board.enter(0, SEMAPHORE);
    }

    assertRefused(board, SEMAPHORE, "4 shared");
  }

  @Test
  void aWindowCountsOnlyTheTurnsInsideIt() {
    Window window = new Window(board);
    board.setTurns(0, 1000);
    window.open();
    board.setTurns(0, 1010);
    board.setTurns(1, 40);
    window.open();
    window.close();
    board.setTurns(0, 5000);
    window.close();

    assertThat(window.share()).isEqualTo(0.25);
    assertThat(window.partOf(1)).isEqualTo(0.2);
  }

  private static void assertRefused(Board board, Operation operation, String beside) {
    assertThatIllegalStateException()
        .isThrownBy(() -> board.enter(0, operation))
        .withMessageContaining(beside);
  }
}
