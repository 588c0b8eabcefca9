package dev.holdfast.lock.redis;

import static dev.holdfast.lock.testkit.Polling.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.testkit.RedisDeployment;
import dev.holdfast.lock.testkit.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** What the tests here share. They mostly wait, so they all run side by side. */
@Execution(ExecutionMode.CONCURRENT)
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class Fixture {
  /** For what must happen in the end. A passing test never waits this long. */
  static final Duration PATIENCE = Duration.ofSeconds(60);

  /** A wait that is meant to run out. */
  static final Duration MOMENT = Duration.ofMillis(300);

  /** A lease for tests that must see several go by. */
  static final Duration SHORT_LEASE = Duration.ofSeconds(2);

  /** Unique to the test. */
  final String namespace = "t" + UUID.randomUUID().toString().replace("-", "") + ":";

  @AutoClose private final Resources resources = new Resources();

  <T extends AutoCloseable> T closing(T resource) {
    return resources.add(resource);
  }

  /** Opens a factory. Unless told otherwise, it has this test's namespace and a lax timeout. */
  LockFactory open(String url, String... options) {
    String full = url + (url.contains("?") ? "&" : "?") + String.join("&", options);
    full += full.contains("namespace=") ? "" : "&namespace=" + namespace;
    full += full.contains("timeout=") ? "" : "&timeout=10s";
    return closing(LockFactory.open(full));
  }

  LockFactory open(RedisDeployment redis, String... options) {
    return open(redis.url(), options);
  }

  RedissonClient redisson(Config config) {
    RedissonClient client = Redisson.create(config);
    resources.add(() -> client.shutdown(0, 1, SECONDS));
    return client;
  }

  RedissonClient redisson(RedisDeployment redis) {
    return redisson(Layout.clientConfig(redis));
  }

  /** Takes a lease that is closed when the test ends, lost or not. */
  Lease hold(Lock lock) throws InterruptedException {
    return resources.addLease(lock.acquire(PATIENCE));
  }

  static long nextToken(Lock lock) throws InterruptedException {
    try (Lease lease = lock.acquire(PATIENCE)) {
      return lease.fencingToken();
    }
  }

  static <T> Future<T> inBackground(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  static List<String> names(int count) {
    return IntStream.range(0, count).mapToObj(i -> "n" + i).toList();
  }

  /** Waits until this many names of the test's namespace have a waiter in the store. */
  void awaitQueues(RedisDeployment redis, int count) {
    eventually(
        () ->
            assertThat(redis.keysAndChannels(namespace))
                .filteredOn(key -> key.contains("queue:"))
                .hasSize(count));
  }

  /** Takes every mode, waits, lists and runs a job, and so needs all that a lock user can need. */
  static void useEverything(LockFactory a, LockFactory b) throws Exception {
    Future<Lease> waiting;
    try (Lease held = a.get("n").acquire(PATIENCE)) {
      waiting = b.get("n").acquireAsync(PATIENCE);
      assertThat(b.get("n", LockOptions.defaults().withFair(true)).tryAcquire(MOMENT)).isEmpty();
      assertThat(b.holders()).extracting(Holder::name).contains("n");
      assertThat(held.isValid()).isTrue();
    }
    waiting.get().close();
    try (Lease one = a.readWrite("n").readLock().acquire(PATIENCE);
        Lease two = b.readWrite("n").readLock().acquire(PATIENCE);
        Lease permit = a.semaphore("s", 2).acquire(PATIENCE);
        Lease several = b.all(names(5)).acquire(PATIENCE)) {
      assertThat(List.of(one, two, permit, several)).allMatch(Lease::isValid);
    }
    Instant tick = Instant.now();
    assertThat(a.runOnce("job", tick, () -> {})).isTrue();
    assertThat(b.runOnce("job", tick, () -> {})).isFalse();
  }
}
