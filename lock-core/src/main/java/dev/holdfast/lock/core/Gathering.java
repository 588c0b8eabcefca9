package dev.holdfast.lock.core;

import dev.holdfast.lock.LockException;
import dev.holdfast.lock.core.spi.Claim;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The wait for several names. It only ever <em>waits</em> for a name while holding nothing that
 * sorts after it, which rules out deadlock. To save round trips, each wait is followed by a single
 * try for many later names at once; what comes after the first refusal is given back.
 */
final class Gathering extends Pending {
  private static final int NAMES_PER_TRY = 1_000;

  private final Serial serial = new Serial();
  private final Context context;
  private final List<String> names;
  private final Terms terms;
  private final Patience patience;
  private final @Nullable Thread owner;
  private final Map<String, Claim> downgrades;

  /** The holds of a prefix of the names. */
  private final List<Hold> held = new ArrayList<>();

  private List<Request> open = List.of();

  Gathering(
      Context context,
      List<String> sortedNames,
      Terms terms,
      Patience patience,
      @Nullable Thread owner,
      Map<String, Claim> downgrades) {
    this.context = context;
    this.names = sortedNames;
    this.terms = terms;
    this.patience = patience;
    this.owner = owner;
    this.downgrades = downgrades;
  }

  Gathering start() {
    serial.execute(() -> ask(1));
    return this;
  }

  /** Waits for the next name, or tries the next several once. */
  private void ask(int count) {
    Patience allowed =
        count == 1 ? patience : patience.once(context.scheduler.now(), context.timeout);
    // A fixed lease must not run down while later names are awaited.
    Terms renewed = terms.renewed();
    open =
        names.subList(held.size(), held.size() + count).stream()
            .map(name -> new Request(name, renewed, allowed, owner, downgrades.get(name)))
            .map(context.gates::submit)
            .toList();
    var unused =
        allOf(open.toArray(Request[]::new))
            .whenComplete((none, failure) -> serial.execute(this::onAnswers));
  }

  private void onAnswers() {
    List<Request> answered = open;
    open = List.of();
    Request stopper = null;
    List<Hold> surplus = new ArrayList<>(0);
    for (Request request : answered) {
      if (!request.isCompletedExceptionally() && request.join() instanceof Hold hold) {
        (stopper == null ? held : surplus).add(hold);
      } else if (stopper == null) {
        stopper = request;
      }
    }
    if (isDone()) {
      held.addAll(surplus);
      var unused = giveBack();
    } else if (held.size() == names.size()) {
      finish();
    } else if (stopper == null) {
      ask(Math.min(names.size() - held.size(), NAMES_PER_TRY));
    } else if (answered.size() > 1 && context.scheduler.now() < patience.deadline()) {
      var unused = Bundle.releaseAll(surplus);
      ask(1);
    } else {
      held.addAll(surplus);
      giveUpAs(stopper);
    }
  }

  private void giveUpAs(Request stopper) {
    var unused =
        stopper.whenComplete(
            (refusal, failure) ->
                giveUp(
                    failure == null
                        ? () -> complete(refusal)
                        : () -> completeExceptionally(failure)));
  }

  private void finish() {
    Bundle bundle = new Bundle(names, List.copyOf(held));
    long now = context.scheduler.now();
    if (bundle.isValid()) {
      if (terms.fixed()) {
        held.forEach(hold -> hold.fixLeaseFrom(now));
      }
      if (!complete(bundle.tied())) {
        var unused = giveBack();
      }
    } else if (now < patience.deadline()) {
      var unused = giveBack();
      ask(1);
    } else {
      LockException failure =
          context.explain(
              "take all names", new TimeoutException(bundle.lostException().getMessage()));
      giveUp(() -> completeExceptionally(failure));
    }
  }

  private void giveUp(Runnable report) {
    context.scheduler.afterEither(giveBack(), Patience.TIDYING, report);
  }

  private CompletableFuture<?> giveBack() {
    CompletableFuture<?> released = Bundle.releaseAll(held);
    held.clear();
    return released;
  }

  @Override
  void cleanUp() {
    serial.execute(() -> open.forEach(Request::withdraw));
  }
}
