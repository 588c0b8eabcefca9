package dev.holdfast.lock.core;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.core.spi.Access;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * How a lock wants its names held.
 *
 * @param timeToLive what to ask the store for
 * @param fixed whether a hold ends after one lease, instead of being renewed
 */
record Terms(Access access, boolean fair, Duration timeToLive, boolean fixed, String label) {
  static Terms of(Access access, LockOptions options, long usualLease) {
    Optional<Duration> fixed = options.fixedLease();
    long lease = fixed.isPresent() ? wholeMillis(Patience.nanos(fixed.get())) : usualLease;
    return new Terms(
        access, options.isFair(), Duration.ofNanos(lease), fixed.isPresent(), options.label());
  }

  static long wholeMillis(long nanos) {
    return nanos - nanos % 1_000_000;
  }

  long lease() {
    return timeToLive.toNanos();
  }

  Terms withLease(long lease, TimeUnit unit) {
    if (lease == -1) {
      return this;
    }
    LockOptions options = LockOptions.defaults().withFair(fair).withLabel(label);
    return of(access, options.withFixedLease(Duration.ofNanos(unit.toNanos(lease))), 0);
  }

  Terms renewed() {
    return new Terms(access, fair, timeToLive, false, label);
  }

  boolean isPlainExclusive() {
    return access.mode() == HoldMode.EXCLUSIVE && !fair;
  }
}
