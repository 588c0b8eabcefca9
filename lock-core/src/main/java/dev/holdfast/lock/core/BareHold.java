package dev.holdfast.lock.core;

import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.core.spi.Claim;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An uncontended in-process hold with no clock, timer or claim: see {@link BareSlots}. */
final class BareHold extends Grip {
  private final Context context;
  private final String name;
  private final Terms terms;
  private final @Nullable Thread owner;

  /** Written under the slot's monitor, which {@link #inEngine} passes through. */
  private @Nullable Hold moved;

  private BareHold(Context context, String name, Terms terms, @Nullable Thread owner) {
    this.context = context;
    this.name = name;
    this.terms = terms;
    this.owner = owner;
  }

  private int slot() {
    return BareSlots.slotOf(name);
  }

  static @Nullable BareHold tryTake(
      Context context, String name, Terms terms, @Nullable Thread owner) {
    BareHold hold = new BareHold(context, name, terms, owner);
    if (!BareSlots.take(hold.slot(), hold)) {
      return null;
    }
    // Checked after taking the slot, so that close() either sees this hold or is seen here.
    if (context.gates.isClosing()) {
      var unused = hold.release();
      return null;
    }
    return hold;
  }

  void moveIntoEngine() {
    Patience patience = Patience.of(context.scheduler.now(), Scheduler.FOREVER, context.timeout);
    moved = context.gates.adopt(new Request(name, terms, patience, owner, null));
  }

  /** Returns this hold's form in the engine, or null if it was released while still bare. */
  private @Nullable Hold inEngine() {
    BareSlots.reveal(slot());
    return moved;
  }

  private Hold requireInEngine() {
    Hold hold = inEngine();
    if (hold == null) {
      throw new LockException("The lease of " + Names.quote(name) + " is already closed", null);
    }
    return hold;
  }

  @Override
  public boolean isValid() {
    if (BareSlots.isTakenBy(slot(), this)) {
      return true;
    }
    Hold hold = inEngine();
    return hold != null && hold.isValid();
  }

  @Override
  CompletableFuture<@Nullable Void> release() {
    Hold hold = BareSlots.vacate(slot(), this) ? null : inEngine();
    return hold == null ? RELEASED : hold.release();
  }

  @Override
  void lose(String reason) {
    Hold hold = inEngine();
    if (hold != null) {
      hold.lose(reason);
    }
  }

  @Override
  void watch(Watcher watcher) {
    Hold hold = inEngine();
    if (hold == null) {
      watcher.ended(false);
    } else {
      hold.watch(watcher);
    }
  }

  @Override
  LockLostException lostException() {
    return requireInEngine().lostException();
  }

  @Override
  public long fencingToken() {
    return requireInEngine().fencingToken();
  }

  @Override
  Claim forDowngrade() {
    return requireInEngine().forDowngrade();
  }

  @Override
  Grip part(String asked) {
    if (!name.equals(asked)) {
      throw notHeld(asked);
    }
    return this;
  }

  @Override
  Context context() {
    return context;
  }

  @Override
  boolean isOwnedByThread() {
    return owner != null;
  }

  @Override
  public String toString() {
    return "Lease[" + Names.quote(name) + "]";
  }
}
