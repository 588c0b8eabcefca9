package dev.holdfast.lock.core;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Release;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The one waiting loop. A gate keeps the requests for a name in line and has at most one {@link
 * Bid} in the store for them. Plain exclusive requests of a factory share a gate; any other gets
 * its own.
 *
 * <p>A gate is <em>seeking</em> (a bid, no holder) or <em>held</em> (a granted bid and its holder).
 * When the holder leaves, the next in line inherits the bid while its turn lasts; otherwise the bid
 * is released and a new one joins the back of the store's queue. With no holder and no line the
 * gate retires for good, and whoever arrives late is sent to a new one.
 *
 * <p>All state of a gate and its bid is confined to the gate's {@link Serial}.
 */
final class Gate extends Line {
  /** A run of failed attempts. */
  private record Outage(long since, long lastFailedAt, Throwable cause) {}

  final Context context;
  final String name;
  private @Nullable Bid bid;
  private @Nullable Hold holder;

  /** Set while the latest news is that somebody, here or elsewhere, has the name. */
  private boolean contended;

  private @Nullable Holder rival;
  private @Nullable Outage outage;

  /** Set while some request is past its deadline, and waits only to hear busy from broken. */
  private boolean verdictOwed;

  private boolean retired;

  Gate(Context context, String name) {
    this.context = context;
    this.name = name;
  }

  void join(Request request) {
    request.gate = this;
    execute(
        () -> {
          if (retired) {
            context.gates.resubmit(this, request);
            return;
          }
          if (context.gates.isClosing()) {
            request.completeExceptionally(closedUnderWaiter());
          }
          enqueue(request);
        });
  }

  /**
   * Admits a request that already has the name in all but form, even while the factory closes.
   * Others must not find the gate before it has that holder, who may be gone again by then.
   */
  void adopt(Request request) {
    execute(() -> enqueue(request));
    context.gates.publish(this);
    execute(
        () -> {
          if (retired) {
            context.gates.forget(this);
          }
        });
  }

  private void enqueue(Request request) {
    if (request.isDone()) {
      advance();
      return;
    }
    addToLine(request);
    advance();
    // After whatever a store that answers on the spot has just queued, which saves an alarm.
    execute(() -> review(request));
  }

  void withdraw(Request request) {
    execute(
        () -> {
          if (isInLine(request)) {
            removeFromLine(request);
            advance();
          }
        });
  }

  /** Brings the bid into step with the line, after any change to either. */
  private void advance() {
    if (holder != null || retired) {
      return;
    }
    Request first = firstInLine();
    if (bid != null && (first == null || !bid.suits(first))) {
      var unused = dropBid();
    }
    if (first == null) {
      retired = true;
      context.gates.retire(this);
    } else if (bid == null) {
      bid = new Bid(this, first);
      bid.attempt();
    }
  }

  private CompletableFuture<Release> dropBid() {
    Bid dropped = requireNonNull(bid);
    bid = null;
    return dropped.release();
  }

  /** Ends a request's wait if its time is up and the reason is known, or sets its alarm. */
  private void review(Request request) {
    if (!isInLine(request) || request.patience.isEndless()) {
      return;
    }
    request.alarm.cancel();
    Patience patience = request.patience;
    long now = context.scheduler.now();
    if (now < patience.deadline()) {
      reviewIn(patience.deadline() - now, request);
    } else if (holder != null || (contended && !requireNonNull(bid).isAnswerOverdue(now))) {
      refuse(request);
    } else if (outage != null && outage.lastFailedAt >= patience.start()) {
      fail(request, outage.cause);
      advance();
    } else if (now >= patience.limit()) {
      fail(request, context.silence());
      advance();
    } else {
      verdictOwed = true;
      reviewIn(patience.limit() - now, request);
    }
  }

  private void reviewIn(long delay, Request request) {
    request.alarm = context.scheduler.after(delay, () -> execute(() -> review(request)));
  }

  private void giveVerdicts() {
    if (verdictOwed) {
      verdictOwed = false;
      long now = context.scheduler.now();
      forEachInLine(
          request -> {
            if (now >= request.patience.deadline()) {
              review(request);
            }
          });
    }
  }

  private void refuse(Request request) {
    removeFromLine(request);
    Outcome refusal = new Outcome.Refusal(name, holder == null ? rival : holder.describe());
    if (holder == null && firstInLine() == null) {
      context.scheduler.afterEither(dropBid(), Patience.TIDYING, () -> request.complete(refusal));
    } else {
      request.complete(refusal);
    }
    advance();
  }

  private void fail(Request request, Throwable cause) {
    removeFromLine(request);
    request.completeExceptionally(context.explain("take lock " + Names.quote(name), cause));
  }

  void onBusy(@Nullable Holder inTheWay) {
    contended = true;
    rival = inTheWay;
    outage = null;
    giveVerdicts();
  }

  void onFailure(long sentAt, Throwable cause) {
    long now = context.scheduler.now();
    long since = outage == null ? sentAt : outage.since;
    outage = new Outage(since, now, cause);
    contended = false;
    forEachInLine(
        request -> {
          Patience patience = request.patience;
          if (cause instanceof LockConfigurationException
              || (patience.isEndless()
                  && now - Math.max(since, patience.start()) >= context.lease)) {
            fail(request, cause);
          }
        });
    advance();
    giveVerdicts();
  }

  void onGrant(Bid granted, long sentAt) {
    if (!granted.hasTimeLeft(context.scheduler.now())) {
      var unused = dropBid();
      onFailure(sentAt, new TimeoutException("the grant arrived after its lease had run out"));
      return;
    }
    contended = true;
    rival = null;
    outage = null;
    if (passOn(granted, sentAt)) {
      giveVerdicts();
    } else {
      var unused = dropBid();
      advance();
    }
  }

  /** Gives a granted bid to the first in line that still wants it. */
  private boolean passOn(Bid granted, long leaseStart) {
    for (Request next; (next = firstInLine()) != null && granted.suits(next); ) {
      removeFromLine(next);
      Hold hold = granted.nextHold(next, leaseStart);
      if (next.complete(hold)) {
        holder = hold;
        granted.keepFor(hold, leaseStart);
        return true;
      }
    }
    return false;
  }

  /** Lets go of a hold that was valid when its holder released it. */
  CompletableFuture<Release> onRelease(Hold hold) {
    if (!hold.equals(holder)) {
      return completedFuture(Release.DONE);
    }
    holder = null;
    Bid granted = requireNonNull(bid);
    if (firstInLine() != null) {
      long now = context.scheduler.now();
      if (granted.mayBeHandedOver(now) && passOn(granted, now)) {
        return completedFuture(Release.DONE);
      }
    }
    CompletableFuture<Release> released = dropBid();
    advance();
    return released;
  }

  void onStaleAttempt() {
    var unused = dropBid();
    advance();
  }

  void onLoss(Hold hold) {
    if (hold.equals(holder)) {
      holder = null;
      contended = false;
      var unused = dropBid();
      advance();
    }
  }

  void failWaiters() {
    execute(
        () -> {
          forEachInLine(
              request -> {
                removeFromLine(request);
                request.completeExceptionally(closedUnderWaiter());
              });
          advance();
        });
  }

  private LockUnavailableException closedUnderWaiter() {
    return new LockUnavailableException(
        "The lock factory was closed during the wait for lock " + Names.quote(name));
  }

  /** Marks the hold lost but leaves its claim to expire, since its thread may still be at work. */
  void abandon() {
    execute(
        () -> {
          Hold hold = holder;
          if (hold != null && hold.markLost("its factory was closed")) {
            holder = null;
            retired = true;
            Bid abandoned = requireNonNull(bid);
            context.gates.retireLeaving(this, abandoned.abandon(), abandoned.terms.lease());
          }
        });
  }
}
