package dev.holdfast.lock.hazelcast;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hazelcast.map.IMap;
import dev.holdfast.lock.Acquirable;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.hazelcast.HazelcastCluster;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Many claims on one entry, so that each compare-and-set gets to lose its races. */
class CrowdTest {
  private static final Duration PATIENCE = ofSeconds(60);
  private static final int WRITER = 1_000;
  private static final int READER = 1;

  @AutoClose private static final HazelcastCluster cluster = HazelcastCluster.start(1);

  private final List<LockFactory> factories =
      Stream.generate(() -> LockFactory.open(cluster.url() + "?timeout=30s")).limit(3).toList();
  private final AtomicInteger inside = new AtomicInteger();

  @AfterEach
  void nothingIsLeft() {
    IMap<Object, Object> map = cluster.member(0).getMap(LockMap.NAME);
    try {
      // Well under the lease, so that expiry cannot hide a stray beat.
      await().atMost(ofSeconds(15)).untilAsserted(() -> assertThat(map.keySet()).isEmpty());
    } finally {
      factories.forEach(LockFactory::close);
    }
  }

  @Test
  void readersAndWritersThatComeAndGoNeverMeet() throws Exception {
    List<Callable<Integer>> players = new ArrayList<>();
    for (int seed = 0; seed < 6; seed++) {
      LockFactory locks = factories.get(seed % factories.size());
      Random random = new Random(seed);
      players.add(() -> play(locks, random));
    }
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<Integer> turns : threads.invokeAll(players)) {
        assertThat(turns.get()).isPositive();
      }
    } finally {
      threads.shutdown();
    }
  }

  private int play(LockFactory locks, Random random) throws InterruptedException {
    List<Duration> waits = List.of(Duration.ZERO, ofMillis(1), PATIENCE);
    int turns = 0;
    for (int round = 0; round < 400; round++) {
      int weight = random.nextBoolean() ? WRITER : READER;
      Acquirable side = weight == WRITER ? locks.get("page") : locks.readWrite("page").readLock();
      Optional<Lease> lease = side.tryAcquire(waits.get(random.nextInt(waits.size())));
      if (lease.isPresent()) {
        assertThat(inside.getAndAdd(weight)).isLessThan(weight == WRITER ? 1 : WRITER);
        Thread.sleep(random.nextInt(2));
        inside.addAndGet(-weight);
        lease.get().close();
        turns++;
      }
      Thread.sleep(random.nextInt(4));
    }
    return turns;
  }

  @Test
  void contentionStartsNoThreadPerHold() throws InterruptedException {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long before = threads.getTotalStartedThreadCount();

    for (int round = 0; round < 500; round++) {
      Lease first = factories.get(0).readWrite("page").readLock().acquire(PATIENCE);
      factories.get(1).readWrite("page").readLock().acquire(PATIENCE).close();
      first.close();
    }

    assertThat(threads.getTotalStartedThreadCount() - before).isLessThan(250);
  }

  @Test
  void hundredsOfWaitersAllGetAPermitAndNeverOneTooMany() {
    int permits = 5;
    List<CompletableFuture<Void>> turns = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      turns.add(
          factories
              .get(i % factories.size())
              .semaphore("seats", permits)
              .acquireAsync(PATIENCE)
              .thenApply(this::enter)
              .thenComposeAsync(
                  lease -> {
                    assertThat(inside.getAndDecrement()).isLessThanOrEqualTo(permits);
                    return lease.closeAsync();
                  },
                  CompletableFuture.delayedExecutor(20, MILLISECONDS)));
    }

    turns.forEach(CompletableFuture::join);
  }

  private Lease enter(Lease lease) {
    inside.incrementAndGet();
    return lease;
  }
}
