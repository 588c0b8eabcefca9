package dev.holdfast.lock.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.ChildJvm;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.Serializable;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.springframework.util.SerializationUtils;

/** One instance of an application, which runs each task on a new thread with its own factory. */
interface Node extends AutoCloseable {
  interface Task extends Serializable {
    Object run(LockFactory locks) throws Exception;

    /** Returns the result or the exception, as one line. */
    default String outcome(LockFactory locks) {
      try {
        return String.valueOf(run(locks));
      } catch (Exception e) {
        return e.toString().replace('\n', ' ');
      }
    }
  }

  Future<String> submit(Task task);

  @Override
  void close();

  record InThisJvm(LockFactory locks) implements Node {
    @Override
    public Future<String> submit(Task task) {
      return CompletableFuture.supplyAsync(
          () -> task.outcome(locks), work -> new Thread(work).start());
    }

    @Override
    public void close() {
      locks.close();
    }
  }

  final class InAnotherJvm implements Node {
    private static final Duration PATIENCE = Duration.ofHours(1);

    private final ChildJvm jvm;
    private final Map<String, CompletableFuture<String>> running = new ConcurrentHashMap<>();

    InAnotherJvm(String url) {
      jvm = ChildJvm.start(InAnotherJvm.class, url);
      new Thread(this::readOutcomes).start();
    }

    @Override
    public synchronized Future<String> submit(Task task) {
      String id = UUID.randomUUID().toString();
      CompletableFuture<String> outcome = new CompletableFuture<>();
      running.put(id, outcome);
      jvm.send(id + " " + Base64.getEncoder().encodeToString(SerializationUtils.serialize(task)));
      return outcome;
    }

    private void readOutcomes() {
      try {
        Optional<String> line = jvm.nextLine(PATIENCE);
        while (line.isPresent()) {
          String[] idAndOutcome = line.get().split(" ", 2);
          running.remove(idAndOutcome[0]).complete(idAndOutcome[1]);
          line = jvm.nextLine(PATIENCE);
        }
        running.values().forEach(outcome -> outcome.complete("The JVM ended"));
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }

    @Override
    public void close() {
      jvm.close();
    }

    @SuppressWarnings("deprecation") // The bytes come from the test that started this JVM.
    public static void main(String[] args) {
      try (LockFactory locks = LockFactory.open(args[0])) {
        new BufferedReader(new InputStreamReader(System.in, UTF_8))
            .lines()
            .map(line -> line.split(" ", 2))
            .forEach(
                idAndTask -> {
                  byte[] bytes = Base64.getDecoder().decode(idAndTask[1]);
                  Task task = (Task) SerializationUtils.deserialize(bytes);
                  // Threads of two JVMs share this name, so it cannot serve as a lock's owner.
                  new Thread(
                          () -> System.out.println(idAndTask[0] + " " + task.outcome(locks)),
                          "worker")
                      .start();
                });
      }
    }
  }
}
