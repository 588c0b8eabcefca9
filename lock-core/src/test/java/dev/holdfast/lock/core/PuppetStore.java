package dev.holdfast.lock.core;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.core.spi.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A store whose every answer is given by the test. */
class PuppetStore implements Store {
  static final class PuppetClaim implements Claim {
    final ClaimSpec spec;
    final Signals signals;
    final long number;
    final List<CompletableFuture<Answer>> attempts = new ArrayList<>();
    final List<CompletableFuture<Duration>> renewals = new ArrayList<>();
    final List<Duration> renewalsAskedFor = new ArrayList<>();
    final List<CompletableFuture<Release>> releases = new ArrayList<>();
    boolean renewedAfterRelease;
    Error brokenBy;

    PuppetClaim(ClaimSpec spec, Signals signals, long number) {
      this.spec = spec;
      this.signals = signals;
      this.number = number;
    }

    private static <T> CompletableFuture<T> next(List<CompletableFuture<T>> calls) {
      calls.add(new CompletableFuture<>());
      return last(calls);
    }

    @Override
    public CompletableFuture<Answer> attempt(boolean willWait) {
      if (brokenBy != null) {
        throw brokenBy;
      }
      return next(attempts);
    }

    @Override
    public CompletableFuture<Duration> renew(Duration timeToLive) {
      renewedAfterRelease |= !releases.isEmpty();
      renewalsAskedFor.add(timeToLive);
      return next(renewals);
    }

    @Override
    public CompletableFuture<Long> number() {
      return completedFuture(number);
    }

    @Override
    public CompletableFuture<Release> release() {
      return next(releases);
    }

    void grant() {
      last(attempts).complete(new Answer.Granted(spec.timeToLive()));
    }

    void refuse() {
      last(attempts).complete(new Answer.Busy(null, null));
    }
  }

  final List<PuppetClaim> claims = new ArrayList<>();
  Error brokenBy;
  Runnable beforeClaim = () -> {};

  static <T> T last(List<T> list) {
    return list.get(list.size() - 1);
  }

  @Override
  public String description() {
    return "the puppet";
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.FENCING, Capability.READ_WRITE, Capability.SEMAPHORE);
  }

  @Override
  public Claim claim(ClaimSpec spec, Signals signals) {
    beforeClaim.run();
    claims.add(new PuppetClaim(spec, signals, claims.size() + 1));
    last(claims).brokenBy = brokenBy;
    return last(claims);
  }

  @Override
  public CompletableFuture<List<Holder>> holders(String name) {
    return holders();
  }

  @Override
  public CompletableFuture<List<Holder>> holders() {
    return completedFuture(List.of());
  }

  @Override
  public CompletableFuture<Boolean> evict(Holder holder) {
    return completedFuture(false);
  }

  @Override
  public CompletableFuture<Boolean> advance(String job, String tick, String caller) {
    return completedFuture(false);
  }

  @Override
  public void close() {}
}
