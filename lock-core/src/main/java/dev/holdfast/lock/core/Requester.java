package dev.holdfast.lock.core;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Semaphore;
import dev.holdfast.lock.core.spi.Claim;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Asks for names on given terms. As it stands it is a semaphore; a lock adds thread ownership. */
class Requester implements Semaphore {
  final Context context;

  final Terms terms;

  /** The one name, kept apart because a list for it is a tenth of the cost of an in-JVM lock. */
  final @Nullable String onlyName;

  private final List<String> severalNames;

  Requester(Context context, String name, Terms terms) {
    this(context, name, List.of(), terms);
  }

  /** The names are sorted, distinct and valid. */
  Requester(Context context, List<String> names, Terms terms) {
    this(context, names.size() == 1 ? names.get(0) : null, names, terms);
  }

  private Requester(
      Context context, @Nullable String onlyName, List<String> severalNames, Terms terms) {
    this.context = context;
    this.onlyName = onlyName;
    this.severalNames = severalNames;
    this.terms = terms;
  }

  final List<String> names() {
    return onlyName == null ? severalNames : List.of(onlyName);
  }

  @Override
  public final Lease acquire(Duration wait) throws InterruptedException {
    long nanos = Patience.nanos(wait);
    Outcome outcome = awaitHandle(nanos);
    if (outcome instanceof Outcome.Refusal refusal) {
      throw refusal.toException(nanos);
    }
    return (Lease) outcome;
  }

  @Override
  public final Optional<Lease> tryAcquire(Duration wait) throws InterruptedException {
    return awaitHandle(Patience.nanos(wait)) instanceof Lease lease
        ? Optional.of(lease)
        : Optional.empty();
  }

  private Outcome awaitHandle(long wait) throws InterruptedException {
    throwIfInterrupted();
    Grip bare = tryBare(terms, null);
    return bare != null ? bare : orInterrupted(await(names(), terms, wait, null, Map.of(), true));
  }

  @Override
  public final CompletableFuture<Lease> acquireAsync(Duration wait) {
    long nanos = Patience.nanos(wait);
    Grip bare = tryBare(terms, null);
    if (bare != null) {
      return completedFuture(bare);
    }
    Pending pending = start(names(), terms, nanos, null, Map.of());
    CompletableFuture<Lease> result = new CompletableFuture<>();
    Executor forUser = pending.isDone() ? Runnable::run : context.scheduler::callBack;
    var unused =
        pending.whenCompleteAsync(
            (outcome, failure) -> {
              if (failure != null) {
                result.completeExceptionally(failure);
              } else if (outcome instanceof Outcome.Refusal refusal) {
                result.completeExceptionally(refusal.toException(nanos));
              } else if (outcome instanceof Grip grip && !result.complete(grip)) {
                var unusedRelease = grip.release();
              }
            },
            forUser);
    var unusedWithdrawal = result.whenComplete((lease, failure) -> pending.withdraw());
    return result;
  }

  /** Blocks for the outcome. Returns null, with nothing held, if an interrupt ended the wait. */
  final @Nullable Outcome await(
      List<String> wanted,
      Terms on,
      long wait,
      @Nullable Thread owner,
      Map<String, Claim> downgrades,
      boolean interruptible) {

    Pending pending =
        Waiting.await(context, () -> start(wanted, on, wait, owner, downgrades), interruptible);
    if (!pending.isDone() && pending.withdraw()) {
      Thread.interrupted();
      return null;
    }
    return Waiting.resultOf(pending);
  }

  final @Nullable Grip tryBare(Terms on, @Nullable Thread owner) {
    return onlyName != null && mayBeBare(on)
        ? BareHold.tryTake(context, onlyName, on, owner)
        : null;
  }

  final boolean mayBeBare(Terms on) {
    return context.inProcess
        && on.isPlainExclusive()
        && !on.fixed()
        && !context.events.hasListeners();
  }

  private Pending start(
      List<String> wanted,
      Terms on,
      long wait,
      @Nullable Thread owner,
      Map<String, Claim> downgrades) {
    context.requireReady();
    Patience patience = Patience.of(context.scheduler.now(), wait, context.timeout);
    String first = wanted.get(0);
    Pending pending =
        wanted.size() == 1
            ? context.gates.submit(new Request(first, on, patience, owner, downgrades.get(first)))
            : new Gathering(context, wanted, on, patience, owner, downgrades).start();
    context.events.follow(pending, wanted, on, patience.start());
    return pending;
  }

  static void throwIfInterrupted() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  static Outcome orInterrupted(@Nullable Outcome outcome) throws InterruptedException {
    if (outcome == null) {
      throw new InterruptedException();
    }
    return outcome;
  }

  @Override
  public final List<Holder> holders() {
    boolean readersOnly = terms.access().mode() == HoldMode.READ;
    List<CompletableFuture<List<Holder>>> answers = new ArrayList<>();
    Waiting.join(
        context,
        () -> {
          names().forEach(name -> answers.add(holdersOf(name)));
          return CompletableFuture.allOf(answers.toArray(CompletableFuture[]::new));
        });
    return answers.stream()
        .flatMap(answer -> answer.join().stream())
        .filter(holder -> !readersOnly || holder.mode() == HoldMode.READ)
        .toList();
  }

  private CompletableFuture<List<Holder>> holdersOf(String name) {
    if (context.inProcess) {
      BareSlots.reveal(BareSlots.slotOf(name));
    }
    return Query.ask(
        context, () -> "look up lock " + Names.quote(name), () -> context.store.holders(name));
  }

  @Override
  public final String toString() {
    List<String> names = names();
    String more = names.size() == 1 ? "" : " and " + (names.size() - 1) + " more";
    return "Lock[" + Names.quote(names.get(0)) + more + ", " + terms.access().mode() + "]";
  }
}
