package dev.holdfast.lock.zookeeper;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Signals;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/**
 * A claim is granted when a listing admits its {@link Place}, for as long as the latest write to
 * that place vouches for the session. A repeated call joins the one under way, and a release
 * follows it, so a claim never has two nodes in one session.
 */
final class ZooKeeperClaim implements Claim {
  /** After a shorter wait, the node's creation still dates the grant and vouches for it. */
  private static final long BRIEF_WAIT = MILLISECONDS.toNanos(100);

  private static final Duration WHILE_DRAINING = Duration.ofMillis(100);
  private static final long LARGEST_NUMBER = (1L << 53) - 1;

  private final Connection connection;
  private final Layout layout;
  private final Census census;
  private final ClaimSpec spec;
  private final Signals signals;

  /** Answers null for a grant, whose time to live depends on when each caller asked. */
  private @Nullable CompletableFuture<Answer.@Nullable Busy> attempting;

  private @Nullable CompletableFuture<Release> releasing;
  private volatile @Nullable Place place;
  private volatile boolean released;
  private volatile boolean granted;
  private volatile long number;

  /** The end of the latest promise. Guarded by this. */
  private long promisedUntil = System.nanoTime();

  private boolean waited;

  ZooKeeperClaim(
      Connection connection, Layout layout, Census census, ClaimSpec spec, Signals signals) {
    this.connection = connection;
    this.layout = layout;
    this.census = census;
    this.spec = spec;
    this.signals = signals;
  }

  @Override
  public CompletableFuture<Answer> attempt(boolean willWait) {
    long calledAt = System.nanoTime();
    boolean isFresh;
    CompletableFuture<Answer.@Nullable Busy> current;
    synchronized (this) {
      if (released) {
        return failedFuture(new IllegalStateException("The claim was released"));
      }
      isFresh = attempting == null || attempting.isDone();
      current = isFresh ? new CompletableFuture<>() : requireNonNull(attempting);
      attempting = current;
    }
    CompletableFuture<Answer> answer =
        current.thenApply(busy -> busy == null ? grant(calledAt) : busy);
    if (isFresh) {
      completeFrom(() -> seek(willWait), current);
    }
    return answer;
  }

  private static <T extends @Nullable Object> void completeFrom(
      Supplier<CompletableFuture<T>> step, CompletableFuture<T> result) {
    try {
      var unused =
          step.get()
              .whenComplete(
                  (value, failure) -> {
                    if (failure == null) {
                      result.complete(value);
                    } else {
                      result.completeExceptionally(failure);
                    }
                  });
    } catch (RuntimeException e) {
      result.completeExceptionally(e);
    }
  }

  private CompletableFuture<Answer.@Nullable Busy> seek(boolean willWait) {
    Place known = place;
    if (!connection.client.isConnected()) {
      return failedFuture(Errors.of(Code.CONNECTIONLOSS, layout.root()));
    }
    if (known == null || !known.isStanding()) {
      return startOver(willWait);
    }
    Listing listing = known.line.listing();
    return known.isAdmittedBy(listing)
        ? judge(known, listing, willWait)
        : known.list().thenCompose(latest -> judge(known, latest, willWait));
  }

  private CompletableFuture<Answer.@Nullable Busy> startOver(boolean willWait) {
    return vacate().thenCompose(gone -> enqueue(willWait));
  }

  private CompletableFuture<Answer.@Nullable Busy> enqueue(boolean willWait) {
    if (released) {
      return completedFuture(new Answer.Busy(null, null));
    }
    Place next = new Place(connection, layout, spec);
    place = next;
    granted = false;
    waited = false;
    connection.claims.add(this);
    Place writer =
        spec.downgradeOf() instanceof ZooKeeperClaim other && other.granted ? other.place : null;
    return (writer != null ? next.createBeside(writer) : next.create())
        .thenCompose(listing -> judge(next, listing, willWait));
  }

  private CompletableFuture<Answer.@Nullable Busy> judge(
      Place own, Listing listing, boolean willWait) {
    if (listing.stranger() != null) {
      throw new LockConfigurationException(
          "%s has the child '%s', which is no lock's node. Give the locks a namespace or chroot of their own."
              .formatted(own.line.path, listing.stranger()));
    }
    if (own.ticket().isPastLastSequence()) {
      return vacate()
          .thenCompose(gone -> connection.session().deleteIfEmpty(own.line.path))
          .thenCompose(
              deleted ->
                  deleted
                      ? enqueue(willWait)
                      : completedFuture(new Answer.Busy(null, WHILE_DRAINING)));
    }
    if (own.isAdmittedBy(listing)) {
      return admit(own, listing, willWait);
    }
    if (!listing.has(own.ticket())) {
      return startOver(willWait);
    }
    waited = true;
    if (willWait) {
      own.line.await(own.ticket(), signals);
    }
    return census
        .glimpse(own.line, spec.name(), listing.tickets().get(0))
        .thenCombine(
            willWait ? completedFuture(Release.DONE) : vacate(),
            (holder, gone) -> new Answer.Busy(holder, null));
  }

  private CompletableFuture<Answer.@Nullable Busy> admit(
      Place own, Listing listing, boolean willWait) {
    own.line.stopWaiting(own.ticket());
    number = listing.zxid();
    long age = System.nanoTime() - own.writtenAt();
    long vouchedFor = own.lastsUntil(own.writtenAt()) - own.writtenAt();
    if (age < vouchedFor / 4 && (!waited || age < BRIEF_WAIT)) {
      return completedFuture(null);
    }
    return own.stamp().thenCompose(exists -> exists ? completedFuture(null) : startOver(willWait));
  }

  private Answer grant(long calledAt) {
    Place own = requireNonNull(place);
    granted = true;
    if (!own.isStanding()) {
      throw Errors.of(Code.SESSIONEXPIRED, own.line.path);
    }
    return new Answer.Granted(
        promise(calledAt, own.lastsUntil(own.writtenAt()), spec.timeToLive()));
  }

  /** Promises no more than was asked for, because a closed factory must keep what it promised. */
  private synchronized Duration promise(long calledAt, long lastsUntil, Duration asked) {
    long nanos = Math.min(lastsUntil - calledAt, asked.toNanos());
    if (nanos <= 0) {
      throw new LockUnavailableException("the answer came too late to vouch for the session");
    }
    if (calledAt + nanos - promisedUntil > 0) {
      promisedUntil = calledAt + nanos;
    }
    return Duration.ofNanos(nanos);
  }

  synchronized long promisedNanos() {
    return granted && !released ? Math.max(promisedUntil - System.nanoTime(), 0) : 0;
  }

  @Override
  public CompletableFuture<Duration> renew(Duration timeToLive) {
    long calledAt = System.nanoTime();
    Place own = place;
    if (own == null || !own.isStanding()) {
      return completedFuture(Duration.ZERO);
    }
    return own.confirm()
        .thenApply(
            exists ->
                exists ? promise(calledAt, own.lastsUntil(calledAt), timeToLive) : Duration.ZERO);
  }

  @Override
  public CompletableFuture<Long> number() {
    Place own = place;
    if (number != 0) {
      return completedFuture(checked(number));
    }
    if (own == null || !own.isStanding()) {
      return failedFuture(new LockUnavailableException("the grant is gone"));
    }
    Ticket ticket = own.ticket();
    return own.list()
        .thenApply(
            listing -> {
              if (!listing.has(ticket)) {
                throw new LockUnavailableException("the grant is gone");
              }
              if (!listing.admits(ticket)) {
                throw new LockUnavailableException("the last holder's node is not deleted yet");
              }
              return checked(settleNumber(listing.zxid()));
            });
  }

  /** Each newcomer raises the queue's zxid, and callers who ask at once must get one number. */
  private synchronized long settleNumber(long zxid) {
    if (number == 0) {
      number = zxid;
    }
    return number;
  }

  private static long checked(long zxid) {
    if (zxid > LARGEST_NUMBER) {
      throw new LockConfigurationException(
          "The ensemble has held over two million elections, so its zxids no longer fit a fencing token.");
    }
    return zxid;
  }

  /** Tells the engine if this claim's session has ended. */
  void checkSession() {
    Place own = place;
    if (own == null || own.line.session.isAlive() || released) {
      return;
    }
    if (granted) {
      signals.lost("its ZooKeeper session ended");
    } else {
      signals.retry();
    }
  }

  @Override
  public CompletableFuture<Release> release() {
    CompletableFuture<Release> result = new CompletableFuture<>();
    CompletableFuture<?> earlier;
    synchronized (this) {
      if (releasing != null && !releasing.isDone()) {
        return releasing.copy();
      }
      released = true;
      releasing = result;
      earlier = attempting == null ? completedFuture(null) : attempting;
    }
    var unused = earlier.whenComplete((answer, failure) -> completeFrom(this::vacate, result));
    return result.copy();
  }

  private CompletableFuture<Release> vacate() {
    Place own = place;
    if (own == null) {
      return completedFuture(Release.DONE);
    }
    return own.delete()
        .thenApply(
            outcome -> {
              connection.claims.remove(this);
              return outcome;
            });
  }
}
