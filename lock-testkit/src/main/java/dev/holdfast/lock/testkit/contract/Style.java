package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import java.util.List;

/** The interfaces through which work can be run under a lock. */
enum Style {
  LOCK,
  LOCK_INTERRUPTIBLY,
  TRY_LOCK,
  WITH_LOCK,
  LEASE,
  ASYNC;

  static final List<Style> ALL = List.of(values());

  void guard(Lock lock, Scenario.Case<Lease> work) throws Exception {
    switch (this) {
      case LOCK -> {
        lock.lock();
        runAndUnlock(lock, work);
      }
      case LOCK_INTERRUPTIBLY -> {
        lock.lockInterruptibly();
        runAndUnlock(lock, work);
      }
      case TRY_LOCK -> {
        assertThat(lock.tryLock(PATIENCE.toSeconds(), SECONDS)).isTrue();
        runAndUnlock(lock, work);
      }
      case WITH_LOCK ->
          lock.withLock(
              PATIENCE,
              lease -> {
                work.run(lease);
                return true;
              });
      case LEASE -> {
        try (Lease lease = lock.acquire(PATIENCE)) {
          work.run(lease);
        }
      }
      case ASYNC -> {
        Lease lease = result(lock.acquireAsync(PATIENCE));
        try {
          work.run(lease);
        } finally {
          result(lease.closeAsync());
        }
      }
    }
  }

  private static void runAndUnlock(Lock lock, Scenario.Case<Lease> work) throws Exception {
    try {
      work.run(lock.currentLease().orElseThrow());
    } finally {
      lock.unlock();
    }
  }
}
