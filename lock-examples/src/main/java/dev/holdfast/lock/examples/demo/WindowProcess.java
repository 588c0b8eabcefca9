package dev.holdfast.lock.examples.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.examples.Table;
import dev.holdfast.lock.examples.TicketWindow;
import dev.holdfast.lock.testkit.ChildJvm;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;

/**
 * A window in a JVM of its own. It prints each ticket's number and waits for a line as payment, so
 * the demo knows exactly when it holds the lock.
 */
final class WindowProcess {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  final String name;
  private final ChildJvm jvm;
  private boolean killed;

  WindowProcess(String name, String url, Table ledger) {
    this.name = name;
    List<String> flags =
        List.of("-Dlock.url=" + url, "-Dorg.slf4j.simpleLogger.defaultLogLevel=error");
    jvm = ChildJvm.start(flags, WindowProcess.class, ledger.file().toString(), name);
  }

  long pid() {
    return jvm.pid();
  }

  void awaitReady() throws InterruptedException {
    jvm.readLine();
  }

  /** Opens the window, and pays for what it offers until its JVM ends. */
  void sellAll(IntConsumer payment) throws InterruptedException {
    jvm.send("open");
    Optional<String> ticket = jvm.nextLine(PATIENCE);
    while (ticket.isPresent()) {
      payment.accept(Integer.parseInt(ticket.get()));
      if (killed) {
        return;
      }
      jvm.send("paid");
      ticket = jvm.nextLine(PATIENCE);
    }
    int status = jvm.awaitExit(PATIENCE);
    if (status != 0) {
      throw new IllegalStateException(name + " ended with status " + status);
    }
  }

  /** Call it from the payment. */
  void kill() {
    killed = true;
    jvm.kill();
  }

  /** Takes the ledger's file and the window's name. It fails once the demo is gone. */
  public static void main(String[] args) throws InterruptedException {
    Iterator<String> demo =
        new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().iterator();
    try (LockFactory locks = LockFactory.load()) {
      // New RedLock masters refuse for longer than lock() would wait for them.
      throughStalls(() -> locks.get(args[1]).acquire(PATIENCE).close());
      System.out.println("ready");
      demo.next();
      TicketWindow window = new TicketWindow(locks, new Table(Path.of(args[0])), args[1]);
      IntConsumer payment =
          ticket -> {
            System.out.println(ticket);
            demo.next();
          };
      throughStalls(() -> window.sellAll(payment));
    }
  }

  private interface Step {
    void run() throws InterruptedException;
  }

  /** On a busy machine a hold can outlast its lease. The ledger must come out right even so. */
  private static void throughStalls(Step step) throws InterruptedException {
    while (true) {
      try {
        step.run();
        return;
      } catch (LockLostException e) {
        System.err.println(e.getMessage());
      }
    }
  }
}
