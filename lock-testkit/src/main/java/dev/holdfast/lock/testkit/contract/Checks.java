package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.SLACK;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.results;
import static dev.holdfast.lock.testkit.contract.Waits.since;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Acquirable;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.LockTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Steps and assertions that many topics share. */
final class Checks {
  private Checks() {}

  static void assertBusy(Acquirable lock) throws InterruptedException {
    Optional<Lease> lease = lock.tryAcquire(ZERO);
    lease.ifPresent(Lease::close);
    assertThat(lease).as("a grant of %s, which should be busy", lock).isEmpty();
  }

  /** Asserts that a single attempt is granted. */
  static void assertFree(Acquirable lock) throws InterruptedException {
    lock.acquire(ZERO).close();
  }

  /**
   * Asserts that the lock is given back, where waiting for a long lease to end would be too slow.
   */
  static void assertSoonFree(Scenario s, Acquirable lock) throws InterruptedException {
    lock.acquire(s.longLease.dividedBy(2)).close();
  }

  static void assertTimesOut(ThrowingCallable call) {
    assertThatThrownBy(call).isInstanceOf(LockTimeoutException.class);
  }

  static void assertLost(ThrowingCallable call) {
    assertThatThrownBy(call).isInstanceOf(LockLostException.class);
  }

  /** Asserts the promise that a call ends within this time plus 250 ms. */
  static void assertEndsWithin(Duration limit, Task.Work call) throws Exception {
    long start = System.nanoTime();
    call.run();
    assertThat(since(start)).isLessThan(limit.plusMillis(250).plus(SLACK));
  }

  static void awaitLoss(Lease lease) throws Exception {
    CompletableFuture<Boolean> lost = new CompletableFuture<>();
    lease.onLost(() -> lost.complete(true));
    result(lost);
    assertThat(lease.isValid()).as("valid after onLost").isFalse();
  }

  /**
   * Lets the requests that a client has started reach the store. No call tells of a waiter, so this
   * follows them with round trips, which a busy machine slows as it slows them.
   */
  static void settle(LockFactory locks) throws InterruptedException {
    for (int i = 0; i < 4; i++) {
      sleep(Duration.ofMillis(50));
      assertThat(locks.get("unused").isLocked()).isFalse();
    }
  }

  static LockOptions fixed(Duration lease) {
    return LockOptions.defaults().withFixedLease(lease);
  }

  static List<String> numbered(int count) {
    return IntStream.range(0, count).mapToObj(i -> "name-" + i).toList();
  }

  static List<Lease> acquireEach(LockFactory locks, List<String> names) throws Exception {
    return results(names.stream().map(name -> locks.get(name).acquireAsync(PATIENCE)).toList());
  }

  static void closeEach(List<Lease> leases) throws Exception {
    results(leases.stream().map(Lease::closeAsync).toList());
  }
}
