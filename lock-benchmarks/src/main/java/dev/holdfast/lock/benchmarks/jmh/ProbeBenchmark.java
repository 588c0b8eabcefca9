package dev.holdfast.lock.benchmarks.jmh;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Lists;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.benchmarks.contenders.Client;
import dev.holdfast.lock.benchmarks.contenders.HoldfastLocks;
import dev.holdfast.lock.benchmarks.contenders.Operation;
import dev.holdfast.lock.benchmarks.plan.Probe;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Takes one {@link Probe}. Its figure is a secondary metric, which {@link Readings} reports. */
@State(Scope.Benchmark)
@Fork(1)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up method.
public class ProbeBenchmark {
  private static final int LOCKS = 100_000;
  private static final int DISTINCT_NAMES = 10_000_000;
  private static final int IN_FLIGHT = 1000;
  private static final Duration WAIT = Duration.ofMinutes(1);
  private static final Duration SHORT_LEASE = Duration.ofSeconds(5);

  @Param("local-held")
  public String row;

  @Param("holdfast")
  public String contender;

  private Subject subject;
  private long named;

  @Setup
  public void prepare(BenchmarkParams params) throws IOException {
    subject = Subject.of(row, contender, params.getThreads());
  }

  @Benchmark
  public void probe() throws Exception {
    Probe probe = (Probe) subject.row().workload();
    Readings.publish(
        probe.metric(),
        switch (probe) {
          case FIRST_LOCK -> microsToFirstLock();
          case HELD -> bytesPerHeldLock();
          case RENEWED -> locksLost();
          case NAMES -> kilobytesGrown();
          case WAITERS -> threadsWithWaiters(10_000);
          case THREADS -> threadsWithWaiters(100);
          case HOLDERS -> microsToListHolders();
        });
  }

  private double microsToFirstLock() throws Exception {
    long start = System.nanoTime();
    try (Client client = subject.contender().open(subject.url())) {
      client.cycle(Operation.LOCK).run(subject.run(), () -> {});
      return (System.nanoTime() - start) / 1e3;
    }
  }

  /** Counts each lock's name and its {@code Lease} too. */
  private double bytesPerHeldLock() {
    try (LockFactory locks = HoldfastLocks.open(subject.url())) {
      release(hold(locks, IN_FLIGHT));
      long before = liveBytes();
      List<Lease> leases = hold(locks, LOCKS);
      long grown = liveBytes() - before;
      release(leases);
      return grown / (double) LOCKS;
    }
  }

  private double locksLost() throws InterruptedException {
    try (LockFactory locks = HoldfastLocks.open(subject.url(), "lease=" + SHORT_LEASE)) {
      List<Lease> leases = hold(locks, LOCKS);
      Thread.sleep(2 * SHORT_LEASE.toMillis());
      List<Lease> valid = leases.stream().filter(Lease::isValid).toList();
      long kept = Math.min(valid.size(), countHolders(locks));
      release(valid);
      return (double) LOCKS - kept;
    }
  }

  private double kilobytesGrown() {
    try (LockFactory locks = HoldfastLocks.open(subject.url())) {
      release(hold(locks, IN_FLIGHT));
      long before = liveBytes();
      for (int used = 0; used < DISTINCT_NAMES; used += IN_FLIGHT) {
        release(hold(locks, IN_FLIGHT));
      }
      long grown = liveBytes() - before;
      return grown / 1e3;
    }
  }

  /**
   * The most threads that the factory had at once, from its start until its waiters were served.
   */
  private double threadsWithWaiters(int count) throws InterruptedException {
    ManagementFactory.getThreadMXBean().resetPeakThreadCount();
    int before = ManagementFactory.getThreadMXBean().getThreadCount();
    try (LockFactory locks = HoldfastLocks.open(subject.url())) {
      release(hold(locks, 10 * IN_FLIGHT));
      long first = named;
      List<Lease> held = hold(locks, 100);
      List<CompletableFuture<Void>> waiters =
          IntStream.range(0, count)
              .mapToObj(i -> locks.get(name(first + i % held.size())).acquireAsync(WAIT))
              .map(granted -> granted.thenCompose(Lease::closeAsync))
              .toList();
      Thread.sleep(500);
      checkState(waiters.stream().noneMatch(CompletableFuture::isDone), "A waiter did not wait");
      release(held);
      waiters.forEach(CompletableFuture::join);
      return ManagementFactory.getThreadMXBean().getPeakThreadCount() - before;
    }
  }

  private double microsToListHolders() {
    try (LockFactory locks = HoldfastLocks.open(subject.url())) {
      List<Lease> leases = hold(locks, LOCKS);
      long start = System.nanoTime();
      long listed = countHolders(locks);
      long nanos = System.nanoTime() - start;
      checkState(listed == LOCKS, "holders() listed %s of %s locks", listed, LOCKS);
      release(leases);
      return nanos / 1e3;
    }
  }

  private long countHolders(LockFactory locks) {
    return locks.holders().stream().filter(held -> held.name().startsWith(subject.run())).count();
  }

  private List<Lease> hold(LockFactory locks, int count) {
    List<Lease> leases = new ArrayList<>(count);
    while (leases.size() < count) {
      IntStream.range(0, Math.min(IN_FLIGHT, count - leases.size()))
          .mapToObj(i -> locks.get(name(named++)).acquireAsync(WAIT))
          .toList()
          .forEach(granted -> leases.add(granted.join()));
    }
    return leases;
  }

  private static void release(List<Lease> leases) {
    for (List<Lease> some : Lists.partition(leases, IN_FLIGHT)) {
      some.stream().map(Lease::closeAsync).toList().forEach(CompletableFuture::join);
    }
  }

  private String name(long number) {
    return subject.run() + "-" + number;
  }

  private static long liveBytes() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
