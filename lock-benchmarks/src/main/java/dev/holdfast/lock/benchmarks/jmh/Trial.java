package dev.holdfast.lock.benchmarks.jmh;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.holdfast.lock.benchmarks.contenders.Client;
import dev.holdfast.lock.benchmarks.contenders.Cycle;
import dev.holdfast.lock.benchmarks.contenders.Operation;
import dev.holdfast.lock.benchmarks.plan.Link;
import dev.holdfast.lock.benchmarks.plan.Loop;
import dev.holdfast.lock.benchmarks.plan.Metric;
import dev.holdfast.lock.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.HdrHistogram.Histogram;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.BenchmarkParams;

/** One contender's run of a loop: its clients, and what its threads measure together. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class Trial {
  @Param("local-1")
  public String row;

  @Param({"holdfast", "guava", "counted-map"})
  public String contender;

  volatile Window window;

  private final List<Client> clients = new ArrayList<>();
  private final List<List<Cycle>> cycles = new ArrayList<>();
  private final List<ChildJvm> rivals = new ArrayList<>();
  private final List<Thread> holders = new ArrayList<>();
  private final CountDownLatch ended = new CountDownLatch(1);
  private final Queue<Histogram> waits = new ConcurrentLinkedQueue<>();
  private final AtomicLong idleCalls = new AtomicLong();
  private Subject subject;
  private Loop loop;
  private Board board;
  private Costs costs;
  private long begunAt;

  @Setup(Level.Trial)
  public void open(BenchmarkParams params) throws Exception {
    subject = Subject.of(row, contender, params.getThreads());
    loop = (Loop) subject.row().workload();
    Path file = Files.createTempFile("holdfast-bench", ".board");
    board = new Board(file, loop.jvms() * loop.threads());
    for (int jvm = 1; jvm < loop.jvms(); jvm++) {
      rivals.add(Rival.start(subject, file, jvm));
    }
    for (int i = 0; i < loop.clients(); i++) {
      cycles.add(loop.cyclesOf(connect()));
    }
    for (ChildJvm rival : rivals) {
      rival.readLine();
    }
    rivals.forEach(rival -> rival.send("go"));
    Files.delete(file);
    if (loop.mix().get(0).needsHolder()) {
      Cycle other = connect().cycle(Operation.LOCK);
      holdUntilEnded(other, newWorker(0).names());
    }
    if (subject.row().link() == Link.FROZEN) {
      // A first cycle makes sure that the master freezes under an open connection.
      clients.get(0).cycle(Operation.LOCK).run(subject.run(), () -> {});
      Stage.ask("freeze");
    }
    begin();
    Readings.follow(this);
  }

  private Client connect() {
    Client client = subject.contender().open(subject.url());
    clients.add(client);
    return client;
  }

  /** One thread holds them all, since two of Guava's names can be one lock. */
  private void holdUntilEnded(Cycle cycle, List<String> names) {
    CompletableFuture<Boolean> held = new CompletableFuture<>();
    Thread holder = new Thread(() -> holdNested(cycle, names, held));
    holder.setDaemon(true);
    holder.start();
    holders.add(holder);
    held.join();
  }

  private void holdNested(Cycle cycle, List<String> names, CompletableFuture<Boolean> held) {
    if (names.isEmpty()) {
      held.complete(true);
      Uninterruptibles.awaitUninterruptibly(ended);
      return;
    }
    try {
      cycle.run(names.get(0), () -> holdNested(cycle, names.subList(1, names.size()), held));
    } catch (Exception e) {
      held.completeExceptionally(e);
    }
  }

  Worker newWorker(int thread) {
    return new Worker(loop, cycles.get(thread % loop.clients()), board, subject.run(), thread);
  }

  void standAside() throws InterruptedException {
    idleCalls.incrementAndGet();
    Thread.sleep(10);
  }

  Histogram newHistogram() {
    Histogram nanos = new Histogram(2);
    waits.add(nanos);
    return nanos;
  }

  /**
   * {@link Readings} calls this and {@link #end}, since JMH's threads would spin through a fixture.
   */
  void begin() throws IOException {
    window = new Window(board);
    costs = new Costs(rivals);
    begunAt = System.nanoTime();
  }

  void end() throws IOException {
    window.close();
    checkState(rivals.stream().allMatch(ChildJvm::isAlive), "A contending JVM failed");
    Readings.discount(idleCalls.getAndSet(0));
    new Costs(rivals).publishSince(costs, rivals.isEmpty() ? 1 : window.partOf(loop.threads()));
    if (window.isClosed()) {
      Readings.publish(Metric.THROUGHPUT, window.turnsPerSecond());
      if (loop.isContended()) {
        Readings.publish(Metric.SHARE, window.share());
      }
      publishWaits();
    } else {
      // A bare loop counts no turns, and JMH's own score overstates threads that share a core.
      Readings.publishRate(Metric.THROUGHPUT, System.nanoTime() - begunAt);
    }
  }

  private void publishWaits() {
    Histogram all = new Histogram(2);
    waits.forEach(all::add);
    waits.forEach(Histogram::reset);
    Readings.publish(Metric.P50, all.getValueAtPercentile(50) / 1e3);
    Readings.publish(Metric.P99, all.getValueAtPercentile(99) / 1e3);
    Readings.publish(Metric.P999, all.getValueAtPercentile(99.9) / 1e3);
    Readings.publish(Metric.LONGEST, all.getMaxValue() / 1e3);
  }

  @TearDown(Level.Trial)
  public void close() throws IOException {
    Readings.follow(null);
    end();
    ended.countDown();
    holders.forEach(Uninterruptibles::joinUninterruptibly);
    rivals.forEach(ChildJvm::close);
    Stage.ask("thaw");
    clients.parallelStream().forEach(Client::close);
  }
}
