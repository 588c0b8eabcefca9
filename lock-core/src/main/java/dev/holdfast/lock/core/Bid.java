package dev.holdfast.lock.core;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Failures;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Signals;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Drives one {@link Claim}: attempts it until it is granted, then renews it for each {@link Hold}
 * of its turn. Confined to its gate, but for the methods that say otherwise.
 */
final class Bid implements Signals, Runnable {
  /** A token is the store's number times this, plus the holder's place in the turn. */
  static final int HOLDS_PER_TURN = 1024;

  private static final long SHORTEST_TURN = MILLISECONDS.toNanos(2);
  private static final long LONGEST_TURN = MILLISECONDS.toNanos(8);

  /** A turn of fewer holds than this gets overtime, or long work would change process too often. */
  private static final int FEW_HOLDS = 4;

  private static final long OVERTIME = MILLISECONDS.toNanos(2);
  private static final long RECHECK = SECONDS.toNanos(1);
  private static final long SOONEST_RECHECK = MILLISECONDS.toNanos(1);
  private static final long LONGEST_RETRY = MILLISECONDS.toNanos(250);

  private enum State {
    ATTEMPTING,
    /** Attempting, and hinted since the attempt was sent, so its refusal may be out of date. */
    HINTED,
    WAITING,
    GRANTED,
    ENDED
  }

  final Gate gate;
  final Terms terms;
  final ClaimSpec spec;
  private final Claim claim;
  private State state = State.WAITING;
  private Scheduler.Alarm alarm = Scheduler.Alarm.NONE;
  private byte failures;

  /** When the latest attempt was sent, and after the grant when the next renewal is due. */
  private long callTime;

  private volatile long validUntil;
  private volatile long turnEnd;
  private short holds;
  private boolean gone;
  private @Nullable Hold hold;
  private @Nullable Throwable renewalFailure;
  private volatile long number = -1;

  Bid(Gate gate, Request first) {
    this.gate = gate;
    this.terms = first.terms;
    this.spec =
        new ClaimSpec(
            gate.name,
            gate.context.idPrefix,
            gate.context.nextSerial(),
            terms.access(),
            terms.fair(),
            terms.timeToLive(),
            first.downgradeOf);
    this.claim = gate.context.store.claim(spec, this);
  }

  /** Returns the part of a time to live that holds though the two clocks run at different rates. */
  static long lessDrift(long timeToLive) {
    return timeToLive - timeToLive / 100 - MILLISECONDS.toNanos(2);
  }

  boolean suits(Request request) {
    return request.terms.lease() == terms.lease();
  }

  void attempt() {
    alarm.cancel();
    state = State.ATTEMPTING;
    long sentAt = now();
    callTime = sentAt;
    boolean willWait = gate.anyWaitsBeyond(sentAt);
    var unused =
        gate.context
            .callInTime(() -> claim.attempt(willWait))
            .whenComplete(
                (answer, failure) ->
                    gate.execute(() -> onAnswer(sentAt, willWait, answer, failure)));
  }

  private void onAnswer(long sentAt, boolean queued, Answer answer, @Nullable Throwable failure) {
    if (state == State.ENDED) {
      return;
    }
    if (failure != null) {
      state = State.WAITING;
      gate.onFailure(sentAt, Failures.unwrap(failure));
      attemptIn(delayAfterFailure());
    } else if (answer instanceof Answer.Granted granted) {
      state = State.GRANTED;
      failures = 0;
      extend(sentAt, granted.timeToLive());
      // Long enough that changing process takes a small part of the time, on a slow store too.
      long now = now();
      turnEnd = now + Math.min(Math.max(8 * (now - sentAt), SHORTEST_TURN), LONGEST_TURN);
      gate.onGrant(this, sentAt);
    } else if (answer instanceof Answer.Busy busy) {
      boolean askAgainNow = state == State.HINTED || (!queued && gate.anyWaitsBeyond(now()));
      state = State.WAITING;
      failures = 0;
      gate.onBusy(busy.holder());
      attemptIn(askAgainNow ? 0 : recheckDelay(busy.changesIn()));
    }
  }

  private long delayAfterFailure() {
    return Backoff.delay(failures == Byte.MAX_VALUE ? failures : failures++, LONGEST_RETRY);
  }

  private long recheckDelay(@Nullable Duration changesIn) {
    long delay = Math.min(RECHECK, gate.context.lease / 3);
    return changesIn == null
        ? delay
        : Math.min(delay, Math.max(Patience.nanos(changesIn), 0) + SOONEST_RECHECK);
  }

  private void attemptIn(long delay) {
    if (state != State.WAITING) {
      return;
    }
    if (delay == 0) {
      attempt();
    } else {
      alarm = gate.context.scheduler.after(delay, this::retry);
    }
  }

  /** Any thread may call this. */
  @Override
  public void retry() {
    gate.execute(
        () -> {
          if (state == State.WAITING) {
            attempt();
          } else if (state == State.ATTEMPTING) {
            state = State.HINTED;
          }
        });
  }

  /** Says whether the store has been silent too long for its last answer to be trusted. */
  boolean isAnswerOverdue(long now) {
    return state != State.WAITING && now - callTime > gate.context.promptAnswer();
  }

  Hold nextHold(Request request, long leaseStart) {
    long end = request.terms.fixed() ? leaseStart + lessDrift(terms.lease()) : Long.MAX_VALUE;
    return new Hold(this, request.owner, holds++, leaseStart, end);
  }

  boolean mayBeHandedOver(long now) {
    return now < turnEnd + (holds < FEW_HOLDS ? OVERTIME : 0)
        && !gone
        && holds < HOLDS_PER_TURN
        && hasTimeLeft(now);
  }

  void keepFor(Hold next, long leaseStart) {
    // Past the time for a renewal, the last holder may have needed none where this one does.
    boolean alarmIsSet = hold != null && hold.end() <= next.end() && leaseStart < callTime;
    hold = next;
    if (!alarmIsSet) {
      keepUp();
    }
  }

  /** Checks the hold, renews it if that is due, and sets the alarm for the next check. */
  void keepUp() {
    Hold current = hold;
    if (state != State.GRANTED || current == null) {
      return;
    }
    alarm.cancel();
    if (current.owner != null && !current.owner.isAlive()) {
      current.lose("its thread ended without unlocking");
    } else if (gate.context.gates.isClosed()) {
      current.lose("its factory was closed");
    }
    if (!current.isValid()) {
      // A release or a loss is on its way to the gate, and the next holder needs a new alarm.
      hold = null;
      return;
    }
    long now = now();
    if (now >= callTime && current.end() > validUntil) {
      renew(now, current.end());
    }
    long due =
        Math.min(Math.min(validUntil, current.end()), now < callTime ? callTime : Long.MAX_VALUE);
    alarm = gate.context.scheduler.after(due - now, this);
  }

  /** The holder's alarm. Being the task itself saves an object for each held lock. */
  @Override
  public void run() {
    gate.execute(this::keepUp);
  }

  private void renew(long sentAt, long end) {
    long left = Math.min(end - sentAt, terms.lease());
    long leftWithDrift = Terms.wholeMillis(left + left / 50 + MILLISECONDS.toNanos(4));
    Duration timeToLive = Duration.ofNanos(Math.min(leftWithDrift, terms.lease()));
    // An unanswered renewal is sent again, but a slow answer still counts.
    callTime =
        sentAt + Math.min(gate.context.timeout, Math.max((validUntil - sentAt) / 2, LONGEST_TURN));
    var unused =
        Context.call(() -> claim.renew(timeToLive))
            .whenComplete(
                (promised, failure) -> gate.execute(() -> onRenewal(sentAt, promised, failure)));
  }

  private void onRenewal(long sentAt, Duration promised, @Nullable Throwable failure) {
    if (state != State.GRANTED) {
      return;
    }
    renewalFailure = failure;
    if (failure != null) {
      callTime = now() + delayAfterFailure();
    } else if (promised.isZero()) {
      onLost("the store no longer has it");
    } else if (hasTimeLeft(now())) {
      failures = 0;
      extend(sentAt, promised);
    }
    keepUp();
  }

  private void extend(long sentAt, Duration promised) {
    long timeToLive = Patience.nanos(promised);
    validUntil = Math.max(validUntil, sentAt + lessDrift(timeToLive));
    callTime = sentAt + timeToLive / 3;
  }

  /** Any thread may call this. */
  @Override
  public void lost(String reason) {
    gate.execute(() -> onLost(reason));
  }

  private void onLost(String reason) {
    if (state == State.GRANTED) {
      gone = true;
      if (hold != null) {
        hold.lose(reason);
      }
    } else if (state == State.ATTEMPTING || state == State.HINTED) {
      // The signal may have overtaken the grant that it is about.
      gate.onStaleAttempt(this);
    }
  }

  /** Any thread may call this. */
  boolean hasTimeLeft(long now) {
    return now < validUntil;
  }

  /** Any thread may call this. */
  long validUntil() {
    return validUntil;
  }

  /** Says why the time ran out. Any thread may call this: a stale answer only changes a message. */
  String expiry() {
    Throwable failure = renewalFailure;
    return "it could not be renewed in "
        + gate.context.store.description()
        + " before its lease ran out"
        + (failure == null ? "" : " (" + Failures.unwrap(failure).getMessage() + ")");
  }

  /** Returns the store's number for this grant. Any thread may call this. */
  CompletableFuture<Long> number() {
    return number >= 0
        ? completedFuture(number)
        : gate.context.callInTime(claim::number).thenApply(fixed -> number = fixed);
  }

  /**
   * Returns the claim for a reader to downgrade from, and ends the turn, since the next holder
   * would write beside that reader. Any thread may call this.
   */
  Claim forDowngrade() {
    turnEnd = Long.MIN_VALUE;
    return claim;
  }

  CompletableFuture<Release> release() {
    end();
    CompletableFuture<Release> released = Releasing.start(gate.context, gate.name, claim);
    // A holder that was already releasing did not hear of the loss, and a silent store won't tell.
    return gone ? released.thenApply(answer -> Release.ABSENT) : released;
  }

  /** Stops without releasing, and returns the claim, which the store may keep for one lease. */
  Claim abandon() {
    end();
    return claim;
  }

  private void end() {
    state = State.ENDED;
    alarm.cancel();
  }

  private long now() {
    return gate.context.scheduler.now();
  }
}
