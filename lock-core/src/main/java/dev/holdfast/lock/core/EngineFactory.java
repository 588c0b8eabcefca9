package dev.holdfast.lock.core;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockListener;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.ReadWriteLock;
import dev.holdfast.lock.Semaphore;
import dev.holdfast.lock.core.spi.Access;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The {@link LockFactory} of every backend. */
final class EngineFactory implements LockFactory {
  /**
   * A bare hold has no clock, so this is how late its age and its thread's death can be noticed.
   */
  private static final long BARE_HOLD_SWEEP = MILLISECONDS.toNanos(250);

  private record Sides(Lock readLock, Lock writeLock) implements ReadWriteLock {}

  private final Context context;
  private final Terms usualTerms;
  private final ThreadLocal<ThreadHolds> threadHolds = ThreadLocal.withInitial(ThreadHolds::new);

  EngineFactory(Context context) {
    this.context = context;
    this.usualTerms = Terms.of(Access.EXCLUSIVE, LockOptions.defaults(), context.lease);
    if (context.inProcess) {
      sweepBareHolds();
    }
  }

  private void sweepBareHolds() {
    if (!context.gates.isClosing()) {
      BareSlots.revealAll();
      context.scheduler.after(BARE_HOLD_SWEEP, this::sweepBareHolds);
    }
  }

  @Override
  public EngineLock get(String name) {
    return new EngineLock(context, Names.check(name), usualTerms, threadHolds);
  }

  @Override
  public Lock get(String name, LockOptions options) {
    return new EngineLock(
        context, Names.check(name), terms(Access.EXCLUSIVE, options), threadHolds);
  }

  @Override
  public Lock all(Collection<String> names, LockOptions options) {
    return lock(Names.checkAndSort(names), terms(Access.EXCLUSIVE, options));
  }

  @Override
  public ReadWriteLock readWriteAll(Collection<String> names, LockOptions options) {
    context.require(Capability.READ_WRITE);
    List<String> sorted = Names.checkAndSort(names);
    return new Sides(
        lock(sorted, terms(Access.READ, options)), lock(sorted, terms(Access.EXCLUSIVE, options)));
  }

  @Override
  public Semaphore semaphore(String name, int permits, LockOptions options) {
    context.require(Capability.SEMAPHORE);
    if (permits < 1) {
      throw new IllegalArgumentException("A semaphore needs at least 1 permit, not " + permits);
    }
    Terms terms = terms(new Access(HoldMode.PERMIT, permits), options);
    return new Requester(context, Names.check(name), terms);
  }

  private Terms terms(Access access, LockOptions options) {
    if (options.isFair()) {
      context.require(Capability.FAIR);
    }
    return Terms.of(access, options, context.lease);
  }

  private EngineLock lock(List<String> names, Terms terms) {
    return new EngineLock(context, names, terms, threadHolds);
  }

  @Override
  public boolean runOnce(String job, Instant tick, Runnable work) {
    requireNonNull(tick, "tick");
    requireNonNull(work, "work");
    return get(job)
        .runIfIdle(
            lease -> {
              // Under a lost lock a newer tick may already be running; the unlock reports the loss.
              boolean ours = Waiting.join(context, () -> advance(job, tick)) && lease.isValid();
              if (ours) {
                work.run();
              }
              return ours;
            });
  }

  @Override
  public CompletableFuture<Boolean> claimTick(String job, Instant tick) {
    return context.scheduler.forUser(advance(Names.check(job), tick));
  }

  private CompletableFuture<Boolean> advance(String job, Instant tick) {
    // Stored: seconds since the earliest Instant, then nanoseconds, so that text order is time
    // order.
    long seconds = tick.getEpochSecond() - Instant.MIN.getEpochSecond();
    String sortable = padded(seconds, 17) + padded(tick.getNano(), 9);
    String caller = context.idPrefix + context.nextSerial();
    return Query.ask(
        context,
        () -> "take a tick of job " + Names.quote(job),
        () -> context.store.advance(job, sortable, caller));
  }

  private static String padded(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(width - digits.length()) + digits;
  }

  @Override
  public List<Holder> holders() {
    context.requireReady();
    if (context.inProcess) {
      BareSlots.revealAll();
    }
    return Waiting.join(
        context,
        () ->
            Context.call(context.store::holders)
                .exceptionally(
                    failure -> {
                      throw context.explain("list the holders", failure);
                    }));
  }

  @Override
  public boolean forceRelease(Holder holder) {
    String name = Names.check(holder.name());
    return Waiting.join(
        context,
        () ->
            Query.ask(
                context,
                () -> "force the release of lock " + Names.quote(name),
                () -> context.store.evict(holder)));
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.copyOf(context.store.capabilities());
  }

  @Override
  public void addListener(LockListener listener) {
    context.events.listeners.add(requireNonNull(listener, "listener"));
  }

  @Override
  public void removeListener(LockListener listener) {
    context.events.listeners.remove(listener);
  }

  @Override
  public void close() {
    if (context.gates.close()) {
      try {
        context.store.close();
      } finally {
        context.scheduler.close();
      }
    }
  }

  @Override
  public String toString() {
    return "LockFactory[" + context.store.description() + "]";
  }
}
