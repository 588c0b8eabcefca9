package dev.holdfast.lock.redlock;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.redlock.Tally.Vote;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.redisson.RedissonMultiLock;
import org.redisson.api.RLock;

/** A claim that {@link RedissonMultiLock} wins, asking one master after another. */
final class MultiLockClaim implements Claim {
  private static final long NO_WAIT = -1;
  private static final long LONGEST_POLL_MILLIS = 50;

  private static final class MajorityLock extends RedissonMultiLock {
    private final int mayFail;

    MajorityLock(List<MultiLockPart> parts) {
      super(parts.toArray(RLock[]::new));
      this.mayFail = parts.size() - Tally.majorityOf(parts.size());
    }

    @Override
    protected int failedLocksLimit() {
      return mayFail;
    }
  }

  private final Masters masters;
  private final Duration timeToLive;
  private final Supplier<List<MultiLockPart>> newOwner;

  /** Each attempt has a new owner, since Redisson would count a repeat as a second hold. */
  private volatile List<MultiLockPart> parts = List.of();

  MultiLockClaim(Masters masters, ClaimSpec spec, Supplier<List<MultiLockPart>> newOwner) {
    this.masters = masters;
    this.timeToLive = spec.timeToLive();
    this.newOwner = newOwner;
  }

  @Override
  public CompletableFuture<Answer> attempt(boolean willWait) {
    for (MultiLockPart earlier : parts) {
      var unused = earlier.release();
    }
    List<MultiLockPart> asked = newOwner.get();
    parts = asked;
    return new MajorityLock(asked)
        .tryLockAsync(NO_WAIT, timeToLive.toMillis(), MILLISECONDS, 0)
        .toCompletableFuture()
        .thenCompose(
            won -> won ? completedFuture(new Answer.Granted(timeToLive)) : busyOrBroken(asked));
  }

  /** A lost vote means busy only if a majority works: it neither failed then nor fails now. */
  private CompletableFuture<Answer> busyOrBroken(List<MultiLockPart> asked) {
    return Census.holders(masters, i -> asked.get(i).holdersUnlessFailed())
        .thenApply(
            holders ->
                new Answer.Busy(
                    holders.isEmpty() ? null : holders.get(0),
                    Duration.ofMillis(ThreadLocalRandom.current().nextLong(LONGEST_POLL_MILLIS))));
  }

  @Override
  public CompletableFuture<Duration> renew(Duration wanted) {
    List<MultiLockPart> held = parts;
    Poll<Boolean> poll = masters.ask(i -> held.get(i).renew(wanted));
    return poll.agreement((master, kept) -> kept ? Vote.YES : Vote.NO, "renewed it")
        .thenApply(kept -> kept ? wanted : Duration.ZERO);
  }

  @Override
  public CompletableFuture<Release> release() {
    List<MultiLockPart> held = parts;
    Poll<Boolean> poll = masters.ask(i -> held.get(i).release());
    return poll.judgedBy(
        () -> {
          if (poll.count((master, had) -> had) >= masters.majority) {
            return Release.DONE;
          } else if (!poll.isOver()) {
            return null;
          } else if (!poll.allAnswered()) {
            return Release.UNSETTLED;
          }
          return poll.answers().contains(true) ? Release.DONE : Release.ABSENT;
        });
  }
}
