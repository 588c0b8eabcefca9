package dev.holdfast.lock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.lock.Acquirable;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockLostException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URLDecoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The child's side of {@link LockProcess}: one line of reply to each line of command. */
final class LockProcessMain {
  static final String OK = "ok ";

  private final LockFactory locks;
  private final List<CompletableFuture<Lease>> requests = new ArrayList<>();

  private LockProcessMain(LockFactory locks) {
    this.locks = locks;
  }

  public static void main(String[] args) throws IOException {
    PrintStream replies = System.out;
    System.setOut(System.err);
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try {
      LockProcessMain child = new LockProcessMain(LockFactory.open(commands.readLine()));
      commands.lines().map(child::reply).forEach(replies::println);
    } catch (RuntimeException e) {
      // Staying alive lets the first command be sent, and answered with the cause.
      commands.lines().forEach(command -> replies.println(oneLine(e)));
    }
    // The input ends when the parent dies, however it dies.
    Runtime.getRuntime().halt(1);
  }

  private String reply(String line) {
    try {
      return OK + run(Stream.of(line.split(" ")).map(w -> URLDecoder.decode(w, UTF_8)).toList());
    } catch (RuntimeException e) {
      return oneLine(e);
    }
  }

  private static String oneLine(Exception failure) {
    return failure.toString().replaceAll("\\R", " ");
  }

  private Object run(List<String> words) {
    String subject = words.get(1);
    return switch (words.get(0)) {
      case "ask" -> ask(LockKind.valueOf(words.get(2)).of(locks, subject));
      case "job" -> startEndlessJob(subject, Instant.parse(words.get(2)));
      case "valid" -> request(subject).join().isValid();
      case "token" -> request(subject).join().fencingToken();
      case "lost" -> awaitLoss(request(subject).join());
      case "release" -> release(request(subject).join());
      default -> throw new IllegalArgumentException("Unknown command " + words.get(0));
    };
  }

  private int ask(Acquirable lock) {
    requests.add(lock.acquireAsync(Duration.ofHours(1)));
    return requests.size() - 1;
  }

  private CompletableFuture<Lease> request(String number) {
    return requests.get(Integer.parseInt(number));
  }

  private boolean startEndlessJob(String job, Instant tick) {
    CompletableFuture<Boolean> started = new CompletableFuture<>();
    Runnable work =
        () -> {
          started.complete(true);
          new CompletableFuture<Void>().join();
        };
    CompletableFuture<Boolean> ended =
        CompletableFuture.supplyAsync(
            () -> locks.runOnce(job, tick, work), task -> Threads.startDaemon("job", task));
    return started.applyToEither(ended, ran -> ran).join();
  }

  private static boolean awaitLoss(Lease lease) {
    CompletableFuture<Boolean> lost = new CompletableFuture<>();
    lease.onLost(() -> lost.complete(true));
    return lost.join();
  }

  private static boolean release(Lease lease) {
    try {
      lease.close();
      return true;
    } catch (LockLostException e) {
      return false;
    }
  }
}
