package dev.holdfast.lock.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.core.PuppetStore.PuppetClaim;
import dev.holdfast.lock.core.spi.Failures;
import dev.holdfast.lock.spi.Settings;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** An engine with a lease of 9 s and a timeout of 2 s, whose store and clock the test works. */
abstract class PuppetTest {
  static final Duration LONG = Duration.ofMinutes(1);

  final ManualScheduler clock = new ManualScheduler();
  final PuppetStore store = new PuppetStore();
  final LockFactory locks =
      new EngineFactory(new Context(store, Settings.parse("lease=9s"), clock));

  final PuppetClaim claim() {
    return PuppetStore.last(store.claims);
  }

  final CompletableFuture<Lease> ask(Duration wait) {
    return locks.get("a").acquireAsync(wait);
  }

  final Lease hold(Lock lock) {
    CompletableFuture<Lease> lease = lock.acquireAsync(LONG);
    claim().grant();
    return granted(lease);
  }

  final Lock fixed(long seconds) {
    return locks.get("a", LockOptions.defaults().withFixedLease(Duration.ofSeconds(seconds)));
  }

  static Lease granted(CompletableFuture<Lease> lease) {
    assertThat(lease).isCompleted();
    return lease.join();
  }

  static Throwable failureOf(CompletableFuture<?> future) {
    assertThat(future).isCompletedExceptionally();
    return Failures.unwrap(future.handle((value, failure) -> failure).join());
  }
}
