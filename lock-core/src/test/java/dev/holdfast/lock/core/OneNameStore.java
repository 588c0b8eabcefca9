package dev.holdfast.lock.core;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Signals;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * A store of one exclusive name, which answers on the spot and wakes its latest waiter.
 * Thread-safe.
 */
final class OneNameStore extends PuppetStore {
  private final boolean inProcess;
  private Signals holder;
  private Signals waiter;

  OneNameStore(boolean inProcess) {
    this.inProcess = inProcess;
  }

  @Override
  public boolean isInProcess() {
    return inProcess;
  }

  synchronized boolean isEmpty() {
    return holder == null && waiter == null;
  }

  private synchronized Answer attempt(Signals claim, Duration timeToLive) {
    if (holder != null) {
      waiter = claim;
      return new Answer.Busy(null, null);
    }
    holder = claim;
    waiter = claim.equals(waiter) ? null : waiter;
    return new Answer.Granted(timeToLive);
  }

  /** Returns whom to wake, if anyone. */
  private synchronized Signals remove(Signals claim) {
    holder = claim.equals(holder) ? null : holder;
    waiter = claim.equals(waiter) ? null : waiter;
    return waiter;
  }

  @Override
  public Claim claim(ClaimSpec spec, Signals signals) {
    return new Claim() {
      @Override
      public CompletableFuture<Answer> attempt(boolean willWait) {
        return completedFuture(OneNameStore.this.attempt(signals, spec.timeToLive()));
      }

      @Override
      public CompletableFuture<Duration> renew(Duration timeToLive) {
        return completedFuture(timeToLive);
      }

      @Override
      public CompletableFuture<Release> release() {
        Signals next = remove(signals);
        if (next != null) {
          next.retry();
        }
        return completedFuture(Release.DONE);
      }
    };
  }
}
