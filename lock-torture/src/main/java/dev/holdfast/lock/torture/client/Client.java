package dev.holdfast.lock.torture.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.torture.history.Kind;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * The main class of a client. It prints its events and its requests to the guarded resource, reads
 * the resource's replies, and halts when its input ends.
 */
public final class Client {
  /** Begins a line that is a request: then come the thread's name and the request's words. */
  public static final String REQUEST = "? ";

  private final ConcurrentMap<String, BlockingQueue<String>> replies = new ConcurrentHashMap<>();
  private final Witness witness;

  interface Task {
    void run() throws InterruptedException;
  }

  private Client(String name) {
    witness = new Witness(name, event -> System.out.println(event.line()));
  }

  /** Takes the client's name, the lock URL and a seed. */
  public static void main(String[] arguments) throws IOException {
    Client client = new Client(arguments[0]);
    client.start("heartbeat", client.witness::beat);
    client.start(
        "opening", () -> client.work(arguments[1], new Random(Long.parseLong(arguments[2]))));
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      String[] threadAndReply = line.split(" ", 2);
      client.repliesTo(threadAndReply[0]).add(threadAndReply[1]);
    }
    Runtime.getRuntime().halt(0);
  }

  private void work(String url, Random seeds) throws InterruptedException {
    LockFactory locks = open(url);
    warmUp(locks, "warm-up" + seeds.nextLong());
    Workload.rolesFor(locks.capabilities())
        .forEach(
            role -> {
              role.names().forEach(name -> witness.record(Kind.WANTS, "", name, 0));
              long seed = seeds.nextLong();
              Workload workload = new Workload(locks, witness, this::ask, new Random(seed));
              start("worker" + seed, () -> workload.play(role));
            });
    witness.record(Kind.READY, "", "", 0);
  }

  /** A client may start in the middle of a fault. */
  private static LockFactory open(String url) throws InterruptedException {
    while (true) {
      try {
        return LockFactory.open(url);
      } catch (LockUnavailableException e) {
        Thread.sleep(500);
      }
    }
  }

  /**
   * Loads the classes behind a grant and a refusal, on names that nobody else uses. On a crowded
   * machine that makes a JVM's first calls late, with no stall of its heartbeat to show for it.
   */
  private static void warmUp(LockFactory locks, String name) throws InterruptedException {
    Duration wait = Duration.ofMillis(50);
    while (true) {
      try (Lease unused = locks.all(List.of(name, name + "+")).acquire(wait)) {
        locks.get(name).tryAcquire(wait).ifPresent(Lease::close);
        locks
            .readWrite(name)
            .readLock()
            .acquireAsync(wait)
            .thenAccept(Lease::close)
            .exceptionally(busy -> null)
            .join();
        return;
      } catch (LockException e) {
        Thread.sleep(500);
      }
    }
  }

  private String ask(String request) throws InterruptedException {
    String thread = Thread.currentThread().getName();
    System.out.println(REQUEST + thread + " " + request);
    return repliesTo(thread).take();
  }

  private BlockingQueue<String> repliesTo(String thread) {
    return replies.computeIfAbsent(thread, absent -> new LinkedBlockingQueue<>());
  }

  private void start(String name, Task task) {
    Runnable reporting =
        () -> {
          try {
            task.run();
          } catch (InterruptedException | RuntimeException | Error e) {
            e.printStackTrace();
            witness.record(Kind.ERROR, "", name + " died of " + e, 0);
          }
        };
    new Thread(reporting, name).start();
  }
}
