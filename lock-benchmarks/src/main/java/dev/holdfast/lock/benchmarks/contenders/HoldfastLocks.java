package dev.holdfast.lock.benchmarks.contenders;

import static dev.holdfast.lock.benchmarks.contenders.Operation.LEASE_SECONDS;
import static dev.holdfast.lock.benchmarks.contenders.Operation.PATIENCE;
import static dev.holdfast.lock.benchmarks.contenders.Operation.PERMITS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.Acquirable;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import java.util.function.Function;

/** Holdfast, on whichever backend the URL names. */
public final class HoldfastLocks implements Client {
  private static final LockOptions FAIR = LockOptions.defaults().withFair(true);

  private final LockFactory locks;

  HoldfastLocks(String url) {
    this.locks = open(url);
  }

  /** Opens a factory in the benchmarks' namespace, with any more {@code name=value} options. */
  public static LockFactory open(String url, String... options) {
    String separator = url.matches(".*\\?[A-Za-z]+=.*") ? "&" : "?";
    return LockFactory.open(
        url + separator + "namespace=" + NAMESPACE + "&" + String.join("&", options));
  }

  @Override
  public Cycle cycle(Operation operation) {
    return switch (operation) {
      case FIXED_LEASE ->
          Cycles.<Lock>of(locks::get, lock -> lock.lock(LEASE_SECONDS, SECONDS), Lock::unlock);
      case WITH_LOCK -> this::withLock;
      case LEASE -> leasing(locks::get);
      case ASYNC -> this::asynchronously;
      case IS_LOCKED -> Cycles.seeingHeld(name -> locks.get(name).isLocked());
      case FAIR -> Cycles.locking(name -> locks.get(name, FAIR));
      case READ -> Cycles.locking(name -> locks.readWrite(name).readLock());
      case WRITE -> Cycles.locking(name -> locks.readWrite(name).writeLock());
      case SEMAPHORE -> leasing(name -> locks.semaphore(name, PERMITS));
      case MULTI, MULTI_LARGE -> Cycles.locking(name -> locks.all(operation.namesUnder(name)));
      case ANNOTATION -> AnnotatedCalls.distributedLock(locks);
      default -> Cycles.ofJdk(operation, locks::get);
    };
  }

  private static Cycle leasing(Function<String, Acquirable> lookup) {
    return (name, guarded) -> {
      try (Lease unused = lookup.apply(name).acquire(PATIENCE)) {
        guarded.run();
      }
    };
  }

  private void withLock(String name, Runnable guarded) throws InterruptedException {
    locks
        .get(name)
        .withLock(
            PATIENCE,
            lease -> {
              guarded.run();
              return lease;
            });
  }

  private void asynchronously(String name, Runnable guarded) {
    locks
        .get(name)
        .acquireAsync(PATIENCE)
        .thenCompose(
            lease -> {
              guarded.run();
              return lease.closeAsync();
            })
        .join();
  }

  @Override
  public void close() {
    locks.close();
  }
}
