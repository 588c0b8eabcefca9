package dev.holdfast.lock.core;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.Origin;
import dev.holdfast.lock.core.spi.Release;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One holder's part of a granted {@link Bid}. It goes from {@code HELD} to {@code LOST}, or through
 * {@code RELEASING} to either end, and never back: whoever first sees that the time is up makes the
 * loss final, so a late renewal cannot revive a lease that was reported invalid. Thread-safe.
 */
final class Hold extends Grip {
  private static final Logger log = LoggerFactory.getLogger(Hold.class);

  private enum State {
    HELD,
    RELEASING,
    RELEASED,
    LOST
  }

  final @Nullable Thread owner;
  final Bid bid;
  private final int placeInTurn;
  private final long start;

  /** When a fixed lease ends, or the largest long. */
  private volatile long end;

  private volatile State state = State.HELD;
  private boolean closed;
  private String lossReason = "";
  private @Nullable List<Watcher> watchers;

  Hold(Bid bid, @Nullable Thread owner, int placeInTurn, long start, long end) {
    this.bid = bid;
    this.owner = owner;
    this.placeInTurn = placeInTurn;
    this.start = start;
    this.end = end;
  }

  long end() {
    return end;
  }

  /** Turns a renewed hold into a fixed one whose lease starts at this time. */
  void fixLeaseFrom(long time) {
    end = time + Bid.lessDrift(bid.terms.lease());
    bid.gate.execute(bid::keepUp);
  }

  @Override
  public boolean isValid() {
    long now = context().scheduler.now();
    if (state == State.HELD && now >= end) {
      lose("its fixed lease of " + NANOSECONDS.toMillis(bid.terms.lease()) + " ms ran out");
    } else if (state == State.HELD && !bid.hasTimeLeft(now)) {
      lose(bid.expiry());
    }
    return state == State.HELD;
  }

  @Override
  void lose(String reason) {
    if (markLost(reason)) {
      bid.gate.execute(() -> bid.gate.onLoss(this));
    }
  }

  boolean markLost(String reason) {
    return finish(State.HELD, State.LOST, reason);
  }

  private boolean finish(State from, State to, String reason) {
    List<Watcher> told;
    synchronized (this) {
      if (state != from) {
        return false;
      }
      lossReason = reason;
      state = to;
      told = watchers;
      watchers = null;
    }
    if (to == State.LOST) {
      log.warn("Lock {} was lost: {}", Names.quote(bid.gate.name), reason);
    }
    if (told != null) {
      told.forEach(watcher -> watcher.ended(to == State.LOST));
    }
    return true;
  }

  @Override
  CompletableFuture<@Nullable Void> release() {
    boolean unusedValid = isValid();
    synchronized (this) {
      if (closed) {
        return RELEASED;
      }
      closed = true;
      if (state == State.LOST) {
        return failedFuture(lostException());
      }
      state = State.RELEASING;
    }
    CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
    bid.gate.execute(
        () -> {
          var unused = bid.gate.onRelease(this).thenAccept(answer -> onReleased(answer, done));
        });
    return done;
  }

  private void onReleased(Release answer, CompletableFuture<@Nullable Void> done) {
    if (answer == Release.ABSENT) {
      finish(State.RELEASING, State.LOST, "the store no longer had it at its release");
      done.completeExceptionally(lostException());
    } else {
      finish(State.RELEASING, State.RELEASED, "");
      done.complete(null);
    }
  }

  @Override
  synchronized LockLostException lostException() {
    return new LockLostException("Lock " + Names.quote(bid.gate.name) + " was lost: " + lossReason);
  }

  @Override
  void watch(Watcher watcher) {
    synchronized (this) {
      if (state == State.HELD || state == State.RELEASING) {
        if (watchers == null) {
          watchers = new ArrayList<>(2);
        }
        watchers.add(watcher);
        return;
      }
    }
    watcher.ended(state == State.LOST);
  }

  @Override
  public long fencingToken() {
    context().require(Capability.FENCING);
    HoldMode mode = bid.terms.access().mode();
    if (mode != HoldMode.EXCLUSIVE) {
      throw new UnsupportedOperationException(
          "Only an exclusive hold has a fencing token, and this one is " + mode);
    }
    CompletableFuture<Long> number = Waiting.await(context(), bid::number, false);
    try {
      return number.join() * Bid.HOLDS_PER_TURN + placeInTurn;
    } catch (CompletionException e) {
      throw !isValid() && state == State.LOST
          ? lostException()
          : context().explain("fix the token of lock " + Names.quote(bid.gate.name), e);
    }
  }

  Holder describe() {
    long now = context().scheduler.now();
    return Origin.HERE.holding(
        bid.gate.name,
        bid.terms.access().mode(),
        Instant.now().minusNanos(now - start),
        Duration.ofNanos(Math.max(0, Math.min(end, bid.validUntil()) - now)),
        bid.spec.id());
  }

  @Override
  Grip part(String name) {
    if (!bid.gate.name.equals(name)) {
      throw notHeld(name);
    }
    return this;
  }

  @Override
  Claim forDowngrade() {
    return bid.forDowngrade();
  }

  @Override
  Context context() {
    return bid.gate.context;
  }

  @Override
  boolean isOwnedByThread() {
    return owner != null;
  }

  @Override
  public String toString() {
    return "Lease[" + Names.quote(bid.gate.name) + ", " + state + "]";
  }
}
