package dev.holdfast.lock.benchmarks.contenders;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import java.util.function.Predicate;

/** The shapes of cycle that the adapters share. */
final class Cycles {
  interface Step<L> {
    void apply(L lock) throws Exception;
  }

  private Cycles() {}

  static <L> Cycle of(Function<String, L> lookup, Step<L> acquire, Step<L> release) {
    return (name, guarded) -> {
      L lock = lookup.apply(name);
      acquire.apply(lock);
      try {
        guarded.run();
      } finally {
        release.apply(lock);
      }
    };
  }

  /** Does whatever needs no more than the JDK's interface. */
  static Cycle ofJdk(Operation operation, Function<String, ? extends Lock> lookup) {
    return switch (operation) {
      case LOCK, WITH_LOCK, LEASE -> locking(lookup);
      case TRY_LOCK -> of(lookup, Cycles::tryLock, Lock::unlock);
      case REENTRY -> of(lookup, Cycles::lockAndReenter, Lock::unlock);
      case BUSY -> seeingHeld(name -> !lookup.apply(name).tryLock());
      default -> throw unsupported(operation);
    };
  }

  static Cycle locking(Function<String, ? extends Lock> lookup) {
    return of(lookup, Lock::lock, Lock::unlock);
  }

  static Cycle seeingHeld(Predicate<String> isHeld) {
    return (name, guarded) -> checkState(isHeld.test(name), "%s is held, but seemed free", name);
  }

  static UnsupportedOperationException unsupported(Operation operation) {
    return new UnsupportedOperationException("This contender cannot do " + operation);
  }

  private static void tryLock(Lock lock) throws InterruptedException {
    long start = System.nanoTime();
    if (!lock.tryLock(Operation.TRY_SECONDS, SECONDS)) {
      throw new IllegalStateException(
          "a %d s tryLock of a free name was refused after %.1f s"
              .formatted(Operation.TRY_SECONDS, (System.nanoTime() - start) / 1e9));
    }
  }

  @SuppressWarnings("LockNotBeforeTry") // Nothing runs between these calls.
  private static void lockAndReenter(Lock lock) {
    lock.lock();
    for (int i = 0; i < Operation.REENTRIES; i++) {
      lock.lock();
      lock.unlock();
    }
  }
}
