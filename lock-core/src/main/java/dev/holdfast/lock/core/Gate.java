package dev.holdfast.lock.core;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Release;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The one waiting loop. A gate keeps a factory's requests for a name in line, and has a {@link Bid}
 * in the store for each that there could be room for. {@link Gates} says which requests share one.
 *
 * <p>A bid is a <em>seeker</em> until it is granted, and then goes to the first in line. When its
 * holder leaves, the next in line inherits it while its turn lasts; otherwise it is released, and a
 * new one joins the back of the store's queue. With no holder and no line the gate retires for
 * good, and whoever arrives late is sent to a new one.
 *
 * <p>All state of a gate and its bids is confined to the gate's {@link Serial}.
 */
abstract sealed class Gate extends Line permits SoleGate, PermitGate {
  /** More would hardly get in sooner, and each is retried through an outage. */
  private static final int MOST_SEEKERS = 64;

  private static final CompletableFuture<Release> NOTHING_TO_RELEASE =
      completedFuture(Release.DONE);

  /** The latest that is known of why the line has to wait. */
  private sealed interface News {}

  /** Somebody, here or elsewhere, has the name. */
  private record Contention(@Nullable Holder rival) implements News {
    static final Contention LOCAL = new Contention(null);
  }

  /** A run of failed attempts. */
  private record Outage(long since, long lastFailedAt, Throwable cause) implements News {}

  final Context context;
  final String name;

  /** Oldest first. A held lock pays for no list. */
  private List<Bid> seekers = List.of();

  private @Nullable News news;

  /** Set while some request is past its deadline, and waits only to hear busy from broken. */
  private boolean verdictOwed;

  private boolean retired;

  Gate(Context context, String name) {
    this.context = context;
    this.name = name;
  }

  /** Returns what requests find this gate by, unless it is private to one. */
  abstract Object key();

  /** Returns how many more holders there could be, if other factories had none. */
  abstract int room();

  abstract Collection<Hold> holders();

  abstract void addHolder(Hold hold);

  /** Returns false if it was no longer a holder. */
  abstract boolean removeHolder(Hold hold);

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

  /** Brings the seekers into step with the line and the holders, after a change to either. */
  private void advance() {
    if (retired) {
      return;
    }
    var unused = dropSurplus();
    while (seekers.size() < seekersWanted()) {
      seekFor(requireNonNull(firstInLine()));
    }
    if (firstInLine() == null && holders().isEmpty()) {
      retired = true;
      context.gates.retire(this);
    }
  }

  private void seekFor(Request first) {
    Bid bid;
    try {
      bid = new Bid(this, first);
    } catch (RuntimeException | LinkageError e) {
      fail(first, Context.asFailure(e));
      return;
    }
    if (seekers.isEmpty()) {
      seekers = new ArrayList<>(1);
    }
    seekers.add(bid);
    bid.attempt();
  }

  private int seekersWanted() {
    return Math.min(Math.min(lineLength(), room()), MOST_SEEKERS);
  }

  /** Releases the seekers that nobody needs, from the back of the store's queue. */
  private CompletableFuture<Release> dropSurplus() {
    CompletableFuture<Release> all = NOTHING_TO_RELEASE;
    while (!seekers.isEmpty()) {
      Bid last = seekers.get(seekers.size() - 1);
      if (seekers.size() <= seekersWanted() && last.suits(requireNonNull(firstInLine()))) {
        break;
      }
      stopSeeking(last);
      all = afterBoth(last.release(), all);
    }
    return all;
  }

  private static CompletableFuture<Release> afterBoth(
      CompletableFuture<Release> release, CompletableFuture<Release> other) {
    return other.isDone() ? release : other.thenCompose(done -> release);
  }

  private void stopSeeking(Bid bid) {
    if (seekers.remove(bid) && seekers.isEmpty()) {
      seekers = List.of();
    }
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
    } else if (room() == 0) {
      refuse(request, holders().iterator().next().describe());
    } else if (news instanceof Contention contention && !seekers.get(0).isAnswerOverdue(now)) {
      refuse(request, contention.rival);
    } else if (news instanceof Outage outage && outage.lastFailedAt >= patience.start()) {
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
      // Apart from the walk, since one verdict can take others out of the line too.
      List<Request> due = new ArrayList<>();
      forEachInLine(
          request -> {
            if (now >= request.patience.deadline()) {
              due.add(request);
            }
          });
      due.forEach(this::review);
    }
  }

  private void refuse(Request request, @Nullable Holder inTheWay) {
    removeFromLine(request);
    Outcome refusal = new Outcome.Refusal(name, inTheWay);
    if (firstInLine() == null && !seekers.isEmpty()) {
      context.scheduler.afterEither(
          dropSurplus(), Patience.TIDYING, () -> request.complete(refusal));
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
    news = new Contention(inTheWay);
    giveVerdicts();
  }

  void onFailure(long sentAt, Throwable cause) {
    long now = context.scheduler.now();
    long since = news instanceof Outage outage ? outage.since : sentAt;
    news = new Outage(since, now, cause);
    if (cause instanceof LockConfigurationException) {
      forEachInLine(request -> fail(request, cause));
    } else if (now - since >= context.lease) {
      forEachInLine(
          request -> {
            if (request.patience.isEndless() && now - request.patience.start() >= context.lease) {
              fail(request, cause);
            }
          });
    }
    advance();
    giveVerdicts();
  }

  void onGrant(Bid granted, long sentAt) {
    stopSeeking(granted);
    if (!granted.hasTimeLeft(context.scheduler.now())) {
      var unused = granted.release();
      onFailure(sentAt, new TimeoutException("the grant arrived after its lease had run out"));
      return;
    }
    if (room() == 0 || !passOn(granted, sentAt)) {
      var unused = granted.release();
    }
    if (room() == 0) {
      news = Contention.LOCAL;
    } else if (news instanceof Outage) {
      // A permit that was granted says nothing of whether the others are taken.
      news = null;
    }
    advance();
    giveVerdicts();
  }

  /** Gives a granted bid to the first in line that still wants it. */
  private boolean passOn(Bid granted, long leaseStart) {
    for (Request next; (next = firstInLine()) != null && granted.suits(next); ) {
      removeFromLine(next);
      Hold hold = granted.nextHold(next, leaseStart);
      if (next.complete(hold)) {
        addHolder(hold);
        granted.keepFor(hold, leaseStart);
        return true;
      }
    }
    return false;
  }

  /** Lets go of a hold that was valid when its holder released it. */
  CompletableFuture<Release> onRelease(Hold hold) {
    if (!removeHolder(hold)) {
      return NOTHING_TO_RELEASE;
    }
    if (firstInLine() != null) {
      long now = context.scheduler.now();
      if (hold.bid.mayBeHandedOver(now) && passOn(hold.bid, now)) {
        // While others wait, the heir's seeker keeps its place for whoever comes next.
        return firstInLine() == null
            ? dropSurplus().thenApply(gone -> Release.DONE)
            : NOTHING_TO_RELEASE;
      }
    }
    CompletableFuture<Release> tidied = dropSurplus();
    CompletableFuture<Release> released = afterBoth(hold.bid.release(), tidied);
    advance();
    return released;
  }

  void onStaleAttempt(Bid stale) {
    stopSeeking(stale);
    var unused = stale.release();
    advance();
  }

  void onLoss(Hold hold) {
    if (removeHolder(hold)) {
      if (news instanceof Contention && seekers.isEmpty()) {
        news = null;
      }
      var unused = hold.bid.release();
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

  /** Marks the holds lost but leaves their claims to expire, since threads may still be at work. */
  void abandon() {
    execute(
        () -> {
          for (Hold hold : List.copyOf(holders())) {
            if (hold.markLost("its factory was closed") && removeHolder(hold)) {
              context.gates.leaveToExpire(name, hold.bid.abandon(), hold.bid.terms.lease());
            }
          }
          advance();
        });
  }
}
