package dev.holdfast.lock.redis;

import static dev.holdfast.lock.testkit.Polling.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockLostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Clients that take turns on some names until closed, which fails if two ever held one name, a
 * token did not rise, or a call failed for any reason but a lost lease.
 */
final class Traffic implements AutoCloseable {
  private static final class Worker {
    final AtomicLong turns = new AtomicLong();
    Future<?> thread;
  }

  private final List<Worker> workers = new ArrayList<>();
  private final Map<String, Lease> inside = new ConcurrentHashMap<>();
  private final Map<String, Long> tokens = new ConcurrentHashMap<>();
  private volatile boolean stopped;

  Traffic(List<LockFactory> clients, List<String> names) {
    for (LockFactory client : clients) {
      for (String name : names) {
        Worker worker = new Worker();
        worker.thread = Fixture.inBackground(() -> work(worker, client.get(name), name));
        workers.add(worker);
      }
    }
  }

  private Void work(Worker worker, Lock lock, String name) throws InterruptedException {
    while (!stopped) {
      try (Lease lease = lock.acquire(Fixture.PATIENCE)) {
        visit(name, lease);
        worker.turns.incrementAndGet();
      } catch (LockLostException told) {
        // A holder that is told of its loss has been treated rightly.
      }
    }
    return null;
  }

  private void visit(String name, Lease lease) throws InterruptedException {
    long token = lease.fencingToken();
    synchronized (this) {
      if (!lease.isValid()) {
        return;
      }
      Lease other = inside.put(name, lease);
      assertThat(other == null || !other.isValid()).as("alone in %s", name).isTrue();
      assertThat(token).as("the token of %s", name).isGreaterThan(tokens.getOrDefault(name, 0L));
      tokens.put(name, token);
    }
    Thread.sleep(10);
    inside.remove(name, lease);
  }

  /** Waits until every worker has had several more turns. */
  void awaitProgress() {
    List<Long> before = workers.stream().map(worker -> worker.turns.get()).toList();
    for (int i = 0; i < workers.size(); i++) {
      Worker worker = workers.get(i);
      long goal = before.get(i) + 3;
      eventually(
          () -> {
            if (worker.thread.isDone()) {
              worker.thread.get();
            }
            assertThat(worker.turns).hasValueGreaterThan(goal);
          });
    }
  }

  @Override
  public void close() throws ExecutionException, InterruptedException {
    stopped = true;
    for (Worker worker : workers) {
      worker.thread.get();
    }
  }
}
