package dev.holdfast.lock.local;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Origin;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Signals;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A claim in this JVM. Its mutable fields change only inside {@link LocalStore#update}. */
final class LocalClaim implements Claim {
  /** Floored by the clock, so that tokens also rise across restarts of the JVM. */
  private static final AtomicLong numbers = new AtomicLong(System.currentTimeMillis() * 1_000);

  final ClaimSpec spec;
  final Signals signals;
  private final LocalStore store;

  // Its neighbours, for as long as it holds or waits.
  @Nullable LocalClaim earlier;
  @Nullable LocalClaim later;

  private long expiry;
  private long grantedAt;
  private volatile long number;

  LocalClaim(LocalStore store, ClaimSpec spec, Signals signals) {
    this.store = store;
    this.spec = spec;
    this.signals = signals;
  }

  @Override
  public CompletableFuture<Answer> attempt(boolean willWait) {
    return completedFuture(
        store.update(spec.name(), occupancy -> occupancy.attempt(this, willWait)));
  }

  @Override
  public CompletableFuture<Duration> renew(Duration timeToLive) {
    return completedFuture(
        store.update(spec.name(), occupancy -> occupancy.renew(this, timeToLive)));
  }

  @Override
  public CompletableFuture<Long> number() {
    return completedFuture(number);
  }

  @Override
  public CompletableFuture<Release> release() {
    return completedFuture(store.update(spec.name(), occupancy -> occupancy.release(this)));
  }

  void grant(long now) {
    grantedAt = now;
    expiry = now + spec.timeToLive().toNanos();
    number = numbers.incrementAndGet();
  }

  void extend(long now, Duration timeToLive) {
    expiry = now + Math.max(timeLeft(now), timeToLive.toNanos());
  }

  boolean wasGranted() {
    return number != 0;
  }

  boolean holds(long now) {
    return later != null && wasGranted() && timeLeft(now) > 0;
  }

  private long timeLeft(long now) {
    return expiry - now;
  }

  Holder describe(long now) {
    return Origin.HERE.holding(
        spec.name(),
        spec.access().mode(),
        Instant.now().minusNanos(now - grantedAt),
        Duration.ofNanos(timeLeft(now)),
        spec.id());
  }
}
