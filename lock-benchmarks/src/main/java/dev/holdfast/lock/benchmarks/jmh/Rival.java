package dev.holdfast.lock.benchmarks.jmh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.lock.benchmarks.contenders.Contender;
import dev.holdfast.lock.benchmarks.contenders.Cycle;
import dev.holdfast.lock.benchmarks.plan.Loop;
import dev.holdfast.lock.benchmarks.plan.Rows;
import dev.holdfast.lock.testkit.ChildJvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;

/**
 * Another JVM that connects, says so, and runs the measured loop from a signal until its input
 * ends.
 */
final class Rival {
  private Rival() {}

  static ChildJvm start(Subject subject, Path board, int jvm) {
    List<String> flags = JvmFlags.of(subject.row().backend());
    ChildJvm child =
        ChildJvm.start(
            flags,
            Rival.class,
            subject.row().name(),
            subject.contender().toString(),
            subject.run(),
            board.toString(),
            "" + jvm);
    // Not an argument: those are public, and a URL can hold a password.
    child.send(subject.url());
    return child;
  }

  public static void main(String[] args) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    Loop loop = (Loop) Rows.named(args[0]).workload();
    List<Cycle> cycles = loop.cyclesOf(Contender.named(args[1]).open(input.readLine()));
    Board board = new Board(Path.of(args[3]), loop.jvms() * loop.threads());
    System.out.println("connected");
    input.readLine();
    int first = Integer.parseInt(args[4]) * loop.threads();
    for (int thread = first; thread < first + loop.threads(); thread++) {
      Worker worker = new Worker(loop, cycles, board, args[2], thread);
      new Thread(() -> contend(worker)).start();
    }
    input.readLine();
    Runtime.getRuntime().halt(0);
  }

  @SuppressWarnings("CatchAndPrintStackTrace") // The measured JVM fails when it sees this one gone.
  private static void contend(Worker worker) {
    try {
      while (true) {
        worker.timedCycle();
      }
    } catch (Exception e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }
}
