package dev.holdfast.lock.benchmarks.contenders;

import static dev.holdfast.lock.benchmarks.contenders.Operation.LEASE_SECONDS;
import static dev.holdfast.lock.benchmarks.contenders.Operation.PERMITS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.spi.LockUrl;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson's own locks on one Redis: standalone, Sentinel or Cluster. */
final class RedissonLocks implements Client {
  private final RedissonClient redisson;
  private final Set<String> semaphores = ConcurrentHashMap.newKeySet();

  RedissonLocks(String text) {
    LockUrl url = LockUrl.parse(text);
    this.redisson = connect(url, url.addresses(url.scheme().endsWith("sentinel") ? 26379 : 6379));
  }

  static RedissonClient connect(LockUrl url, List<String> addresses) {
    String scheme = url.scheme().startsWith("rediss") ? "rediss://" : "redis://";
    String[] nodes = addresses.stream().map(address -> scheme + address).toArray(String[]::new);
    Config config = new Config();
    url.user().ifPresent(config::setUsername);
    url.password().ifPresent(config::setPassword);
    if (url.scheme().endsWith("cluster")) {
      config.useClusterServers().addNodeAddress(nodes);
    } else if (url.scheme().endsWith("sentinel")) {
      config
          .useSentinelServers()
          .setMasterName(url.settings().option("master").orElseThrow())
          .setDatabase(database(url))
          .addSentinelAddress(nodes);
    } else {
      config.useSingleServer().setAddress(nodes[0]).setDatabase(database(url));
    }
    return Redisson.create(config);
  }

  static int database(LockUrl url) {
    return url.path().isEmpty() ? 0 : Integer.parseInt(url.path());
  }

  static Cycle exclusive(Operation operation, Function<String, RLock> lookup) {
    return operation == Operation.FIXED_LEASE
        ? Cycles.of(lookup, lock -> lock.lock(LEASE_SECONDS, SECONDS), RLock::unlock)
        : Cycles.ofJdk(operation, lookup);
  }

  @Override
  public Cycle cycle(Operation operation) {
    return switch (operation) {
      case ASYNC -> this::asynchronously;
      case IS_LOCKED -> Cycles.seeingHeld(name -> lock(name).isLocked());
      case FAIR -> Cycles.locking(name -> redisson.getFairLock(NAMESPACE + name));
      case READ -> Cycles.locking(name -> redisson.getReadWriteLock(NAMESPACE + name).readLock());
      case WRITE -> Cycles.locking(name -> redisson.getReadWriteLock(NAMESPACE + name).writeLock());
      case SEMAPHORE -> this::withPermit;
      case MULTI, MULTI_LARGE -> Cycles.locking(name -> all(operation.namesUnder(name)));
      case ANNOTATION -> AnnotatedCalls.parsingAspect(redisson);
      default -> exclusive(operation, this::lock);
    };
  }

  private RLock lock(String name) {
    return redisson.getLock(NAMESPACE + name);
  }

  private RLock all(List<String> names) {
    return redisson.getMultiLock(names.stream().map(this::lock).toArray(RLock[]::new));
  }

  private void asynchronously(String name, Runnable guarded) {
    RLock lock = lock(name);
    long owner = Thread.currentThread().getId();
    lock.lockAsync(owner)
        .thenCompose(
            held -> {
              guarded.run();
              return lock.unlockAsync(owner);
            })
        .toCompletableFuture()
        .join();
  }

  private void withPermit(String name, Runnable guarded) throws InterruptedException {
    RPermitExpirableSemaphore semaphore = semaphore(name);
    if (!semaphores.contains(name)) {
      semaphore.trySetPermits(PERMITS);
      semaphores.add(name);
    }
    String permit = semaphore.acquire(LEASE_SECONDS, SECONDS);
    try {
      guarded.run();
    } finally {
      semaphore.release(permit);
    }
  }

  private RPermitExpirableSemaphore semaphore(String name) {
    return redisson.getPermitExpirableSemaphore(NAMESPACE + name);
  }

  @Override
  public void close() {
    // Their keys have no expiry, and the server may be the user's own.
    semaphores.forEach(name -> semaphore(name).delete());
    redisson.shutdown();
  }
}
