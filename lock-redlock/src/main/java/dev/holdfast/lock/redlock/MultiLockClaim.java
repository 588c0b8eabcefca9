package dev.holdfast.lock.redlock;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.redlock.Tally.Vote;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.redisson.RedissonMultiLock;
import org.redisson.api.RLock;

/**
 * A claim that {@link RedissonMultiLock} wins, asking one master after another.
 *
 * <p>Each attempt has a new owner, since Redisson would count a repeat as a second hold. An attempt
 * that went unanswered may leave a stray key, which would keep this claim and all others out for a
 * lease. So an owner's name has the claim's id and the attempt's number in it, by which a lost vote
 * and the release find the strays and remove them.
 */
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
  private final Function<String, List<MultiLockPart>> partsOfOwner;

  /**
   * Four groups of a UUID. The attempt is the fifth, since that shape marks a key as Redisson's.
   */
  private final String idPrefix = UUID.randomUUID().toString().substring(0, 24);

  private final AtomicLong attempts = new AtomicLong();
  private final AtomicReference<@Nullable Long> firstRelease = new AtomicReference<>();

  /** The masters that left an attempt unanswered. */
  private final Set<Integer> inDoubt = ConcurrentHashMap.newKeySet();

  /** Those of the latest attempt, in the order of the masters. */
  private volatile List<MultiLockPart> parts = List.of();

  MultiLockClaim(
      Masters masters, ClaimSpec spec, Function<String, List<MultiLockPart>> partsOfOwner) {
    this.masters = masters;
    this.timeToLive = spec.timeToLive();
    this.partsOfOwner = partsOfOwner;
  }

  @Override
  public CompletableFuture<Answer> attempt(boolean willWait) {
    List<MultiLockPart> earlier = parts;
    for (int master = 0; master < earlier.size(); master++) {
      noteDoubt(master, earlier.get(master));
      var unused = earlier.get(master).release();
    }
    long attempt = attempts.incrementAndGet();
    List<MultiLockPart> asked =
        partsOfOwner.apply(
            MultiLockPart.newOwner(idPrefix + HexFormat.of().toHexDigits(attempt, 12)));
    parts = asked;
    return new MajorityLock(asked)
        .tryLockAsync(NO_WAIT, timeToLive.toMillis(), MILLISECONDS, 0)
        .toCompletableFuture()
        .thenCompose(
            won ->
                won
                    ? completedFuture(new Answer.Granted(timeToLive))
                    : busyOrBroken(asked, attempt));
  }

  private void noteDoubt(int master, MultiLockPart part) {
    if (part.isUnanswered()) {
      inDoubt.add(master);
    }
  }

  /** A lost vote means busy only if a majority works: it neither failed then nor fails now. */
  private CompletableFuture<Answer> busyOrBroken(List<MultiLockPart> asked, long attempt) {
    return Census.holders(
            masters, i -> removeStrays(asked.get(i), asked.get(i).holdersUnlessFailed(), attempt))
        .thenApply(
            holders ->
                new Answer.Busy(
                    holders.isEmpty() ? null : holders.get(0),
                    Duration.ofMillis(ThreadLocalRandom.current().nextLong(LONGEST_POLL_MILLIS))));
  }

  /** Spares later attempts, one of which may have won by the time that a slow master answers. */
  private CompletableFuture<List<Holder>> removeStrays(
      MultiLockPart part, CompletableFuture<List<Holder>> lookup, long lastAttempt) {
    return lookup.thenCompose(
        holders ->
            holders.stream()
                .map(Holder::grant)
                .filter(owner -> owner.startsWith(idPrefix) && attemptOf(owner) <= lastAttempt)
                .findAny()
                .map(stray -> part.forOwner(stray).evict().thenApply(gone -> List.<Holder>of()))
                .orElseGet(() -> completedFuture(holders)));
  }

  private long attemptOf(String owner) {
    return HexFormat.fromHexDigitsToLong(owner, idPrefix.length(), owner.indexOf(':'));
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
    long now = System.nanoTime();
    if (now - requireNonNullElse(firstRelease.compareAndExchange(null, now), now)
        > timeToLive.toNanos()) {
      // Its keys have expired, and through a long outage such releases would pile up.
      return completedFuture(Release.DONE);
    }
    List<MultiLockPart> held = parts;
    Poll<Boolean> poll = masters.ask(i -> releaseOn(i, held.get(i)));
    return poll.judgedBy(
        () -> {
          boolean lateAttemptsCouldBlock = masters.all.size() - inDoubt.size() < masters.majority;
          if (poll.count((master, had) -> had) >= masters.majority) {
            return lateAttemptsCouldBlock ? Release.UNSETTLED : Release.DONE;
          } else if (!poll.isOver()) {
            return null;
          } else if (!poll.allAnswered() || lateAttemptsCouldBlock) {
            return Release.UNSETTLED;
          }
          return poll.answers().contains(true) ? Release.DONE : Release.ABSENT;
        });
  }

  /** Answers whether the master had the latest attempt's key. */
  private CompletableFuture<Boolean> releaseOn(int master, MultiLockPart part) {
    return part.release()
        .thenCompose(
            had -> {
              noteDoubt(master, part);
              return had || !inDoubt.contains(master)
                  ? completedFuture(had)
                  : removeStrays(part, part.holders(), attempts.get()).thenApply(others -> false);
            });
  }
}
