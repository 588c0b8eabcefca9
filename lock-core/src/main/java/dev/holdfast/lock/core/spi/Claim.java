package dev.holdfast.lock.core.spi;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * One bid for one name. The engine attempts it until it is granted, renews it while it is held, and
 * in the end releases it, granted or not. It attempts nothing after a grant or a release.
 *
 * <p>Times to live count from the moment when the engine made the call. The store must keep every
 * rival out for at least that long, as far as its clock can tell; the engine allows for drift. No
 * call, however late it lands, may shorten a time that was promised.
 */
public interface Claim {
  /**
   * Tries once to be granted. Finding that an earlier attempt of this claim was granted counts as a
   * grant, with a fresh time to live.
   *
   * @param willWait whether a refusal should leave a place in the name's queue and arrange for
   *     {@link Signals#retry}. The engine then attempts again at least every second, and at least
   *     three times a lease, which is what keeps the place alive.
   */
  CompletableFuture<Answer> attempt(boolean willWait);

  /**
   * Extends a grant.
   *
   * @return the time to live that the store now promises, which may differ from the one asked for,
   *     or zero if the grant is gone
   */
  CompletableFuture<Duration> renew(Duration timeToLive);

  /**
   * Returns the store's number for this exclusive grant: above that of every earlier grant of the
   * name, and below 2<sup>53</sup>. It is asked for only when a holder wants a token, and again if
   * it failed.
   */
  default CompletableFuture<Long> number() {
    throw new UnsupportedOperationException("This store has no fencing tokens");
  }

  /**
   * Removes whatever this claim has in the store, grant or place, and nothing of any other claim.
   * It wakes those next in line, and ends this claim's signals. A claim that left nothing in the
   * store must answer at once with no I/O, so that an outage builds no backlog.
   */
  CompletableFuture<Release> release();
}
