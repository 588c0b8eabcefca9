package dev.holdfast.lock.core;

import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.core.spi.Claim;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * An uncontended in-process hold with no clock, timer or claim: see {@link BareSlots}.
 *
 * <p>A thread's plain {@code lock()} is at first <em>unrecorded</em>: only the slot knows of it,
 * which is enough for the {@code unlock()}. Any other call on the name first brings it into the
 * thread's {@link ThreadHolds}, from the slot, or from where it was left when it lost the slot.
 */
final class BareHold extends Grip {
  final String name;
  private final Context context;
  private final Terms terms;
  private final @Nullable Thread owner;

  /** Cleared by the owner. Another thread's stale read only reports a hold that is then skipped. */
  private @Nullable ThreadHolds unrecordedIn;

  /** Written under the slot's monitor, which {@link #inEngine} passes through. */
  private @Nullable Hold moved;

  private BareHold(
      Context context,
      String name,
      Terms terms,
      @Nullable Thread owner,
      @Nullable ThreadHolds unrecordedIn) {
    this.context = context;
    this.name = name;
    this.terms = terms;
    this.owner = owner;
    this.unrecordedIn = unrecordedIn;
  }

  private int slot() {
    return BareSlots.slotOf(name);
  }

  static @Nullable BareHold tryTake(
      Context context, String name, Terms terms, @Nullable Thread owner) {
    return new BareHold(context, name, terms, owner, null).take();
  }

  static @Nullable BareHold tryTakeUnrecorded(
      Context context, String name, Terms terms, ThreadHolds holds) {
    return new BareHold(context, name, terms, Thread.currentThread(), holds).take();
  }

  private @Nullable BareHold take() {
    if (!BareSlots.take(slot(), this)) {
      return null;
    }
    // Checked after taking the slot, so that close() either sees this hold or is seen here, and so
    // that nested code gets no fresh hold where the outer one was moved and lost a moment ago.
    if (context.gates.isClosing() || (unrecordedIn != null && unrecordedIn.hasMoved())) {
      unrecordedIn = null;
      var unused = release();
      return null;
    }
    return this;
  }

  /** Releases the calling thread's unrecorded hold of a name, if that is still in its slot. */
  static boolean releaseUnrecorded(Context context, String name) {
    int slot = BareSlots.slotOf(name);
    BareHold hold = BareSlots.bareHold(slot);
    return hold != null
        && Thread.currentThread().equals(hold.owner)
        && hold.unrecordedIn != null
        && hold.context.equals(context)
        && hold.name.equals(name)
        && BareSlots.vacate(slot, hold);
  }

  /** Returns true, once, if this hold is yet to be recorded there. */
  boolean claimRecord(ThreadHolds holds) {
    if (!holds.equals(unrecordedIn)) {
      return false;
    }
    unrecordedIn = null;
    return true;
  }

  void moveIntoEngine() {
    ThreadHolds holds = unrecordedIn;
    if (holds != null) {
      holds.onMoved(this);
    }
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
    if (equals(BareSlots.bareHold(slot()))) {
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
