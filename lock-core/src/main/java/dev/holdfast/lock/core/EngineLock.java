package dev.holdfast.lock.core;

import static java.util.Objects.requireNonNull;

import dev.holdfast.lock.Guarded;
import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.core.spi.Claim;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A {@link Lock} on one or more names. It keeps no state: ownership is in {@link ThreadHolds}. */
final class EngineLock extends Requester implements Lock {
  private final ThreadLocal<ThreadHolds> threadHolds;

  EngineLock(
      Context context, List<String> names, Terms terms, ThreadLocal<ThreadHolds> threadHolds) {
    super(context, names, terms);
    this.threadHolds = threadHolds;
  }

  EngineLock(Context context, String name, Terms terms, ThreadLocal<ThreadHolds> threadHolds) {
    super(context, name, terms);
    this.threadHolds = threadHolds;
  }

  @Override
  public void lock() {
    enter(terms, Scheduler.FOREVER, false);
  }

  @Override
  public void lock(long lease, TimeUnit unit) {
    enter(terms.withLease(lease, unit), Scheduler.FOREVER, false);
  }

  @Override
  public void lockInterruptibly() throws InterruptedException {
    enterInterruptibly(terms, Scheduler.FOREVER);
  }

  @Override
  public boolean tryLock() {
    return enter(terms, 0, false) instanceof Grip;
  }

  @Override
  public boolean tryLock(long wait, TimeUnit unit) throws InterruptedException {
    return tryLock(wait, -1, unit);
  }

  @Override
  public boolean tryLock(long wait, long lease, TimeUnit unit) throws InterruptedException {
    long nanos = Math.min(unit.toNanos(wait), Scheduler.FOREVER - 1);
    return enterInterruptibly(terms.withLease(lease, unit), nanos) instanceof Grip;
  }

  private Outcome enterInterruptibly(Terms on, long wait) throws InterruptedException {
    throwIfInterrupted();
    return orInterrupted(enter(on, wait, true));
  }

  /** Null means interrupted. */
  private @Nullable Outcome enter(Terms on, long wait, boolean interruptible) {
    ThreadHolds mine = threadHolds.get();
    Grip grip = null;
    if (onlyName != null && mayBeBare(on) && mine.isEmpty()) {
      grip = BareHold.tryTakeUnrecorded(context, onlyName, on, mine);
    } else if (onlyName != null) {
      grip = mine.reenter(onlyName, mode());
    }
    return grip != null ? grip : reenterAndTake(caughtUp(mine), on, wait, interruptible);
  }

  private @Nullable Outcome reenterAndTake(
      ThreadHolds mine, Terms on, long wait, boolean interruptible) {
    List<String> names = names();
    List<String> missing = mine.missing(names, mode());
    if (missing.isEmpty()) {
      return mine.enter(names, mode(), null, false);
    }

    Map<String, Claim> downgrades = mode() == HoldMode.READ ? mine.downgrades(missing) : Map.of();
    Thread owner = Thread.currentThread();
    Grip bare = tryBare(on, owner);
    Outcome outcome =
        bare != null ? bare : await(missing, on, wait, owner, downgrades, interruptible);
    return outcome instanceof Grip taken ? mine.enter(names, mode(), taken, on.fixed()) : outcome;
  }

  @Override
  public void unlock() {
    if (!(context.inProcess
        && onlyName != null
        && mode() == HoldMode.EXCLUSIVE
        && BareHold.releaseUnrecorded(context, onlyName))) {
      holds().exit(names(), mode());
    }
  }

  @Override
  public <T extends @Nullable Object, X extends Exception> T withLock(
      Duration wait, Guarded<T, X> work) throws X, InterruptedException {
    requireNonNull(work, "work");
    long nanos = Patience.nanos(wait);
    Outcome outcome = enterInterruptibly(terms, nanos);
    if (outcome instanceof Outcome.Refusal refusal) {
      throw refusal.toException(nanos);
    }
    return runAndUnlock((Grip) outcome, work);
  }

  /** Runs the work if the lock is free at once and this thread is not inside it already. */
  boolean runIfIdle(Guarded<Boolean, RuntimeException> work) {
    return !holds().missing(names(), mode()).isEmpty()
        && enter(terms, 0, false) instanceof Grip grip
        && runAndUnlock(grip, work);
  }

  private <T extends @Nullable Object, X extends Exception> T runAndUnlock(
      Grip grip, Guarded<T, X> work) throws X {
    try (ThreadHolds.Scope unused = holds().scope(names(), mode())) {
      return work.run(grip);
    }
  }

  @Override
  public boolean isHeldByCurrentThread() {
    return holds().isHeld(names(), mode());
  }

  @Override
  public Optional<Lease> currentLease() {
    return Optional.ofNullable(holds().lease(names(), mode()));
  }

  @Override
  public boolean isLocked() {
    return !holders().isEmpty();
  }

  private ThreadHolds holds() {
    return caughtUp(threadHolds.get());
  }

  private ThreadHolds caughtUp(ThreadHolds mine) {
    if (context.inProcess) {
      mine.catchUp(names());
    }
    return mine;
  }

  private HoldMode mode() {
    return terms.access().mode();
  }
}
