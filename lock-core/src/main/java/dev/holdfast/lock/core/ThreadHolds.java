package dev.holdfast.lock.core;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.core.spi.Claim;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Re-entry: what one thread holds in one factory. Confined to that thread, but for {@link
 * #onMoved}.
 */
final class ThreadHolds {
  /** The span of a {@code withLock}. Closing it unlocks. */
  interface Scope extends AutoCloseable {
    @Override
    void close();
  }

  private final Ownerships exclusive = new Ownerships();
  private final Ownerships read = new Ownerships();

  /** The unrecorded {@link BareHold}s that have lost their slots, if any. Changed under this. */
  private volatile @Nullable List<BareHold> moved;

  boolean isEmpty() {
    return exclusive.isEmpty() && read.isEmpty() && !hasMoved();
  }

  boolean hasMoved() {
    return moved != null;
  }

  synchronized void onMoved(BareHold hold) {
    List<BareHold> all = moved == null ? new ArrayList<>() : moved;
    all.add(hold);
    moved = all;
  }

  private synchronized List<BareHold> takeMoved() {
    List<BareHold> all = requireNonNull(moved);
    moved = null;
    return all;
  }

  /** Records whatever bare holds this thread has of these names. */
  void catchUp(List<String> names) {
    for (int i = 0; i < names.size(); i++) {
      record(BareSlots.bareHoldAtRest(BareSlots.slotOf(names.get(i))));
    }
    if (hasMoved()) {
      takeMoved().forEach(this::record);
    }
  }

  private void record(@Nullable BareHold hold) {
    if (hold != null && hold.claimRecord(this)) {
      exclusive.add(new Ownership(hold.name, hold, false, null));
    }
  }

  private Ownerships in(HoldMode mode) {
    return mode == HoldMode.READ ? read : exclusive;
  }

  private @Nullable Ownership current(String name, HoldMode mode) {
    Ownership ownership = in(mode).get(name);
    return ownership == null || ownership.isExcused() ? null : ownership;
  }

  /** Enters a name again if this thread holds it, or else returns null. */
  @Nullable Grip reenter(String name, HoldMode mode) {
    Ownership same = current(name, mode);
    if (same == null) {
      return null;
    }
    requireValid(same);
    same.entries++;
    return same.grip;
  }

  /** Returns the names that must be taken rather than re-entered, or throws if neither may be. */
  List<String> missing(List<String> names, HoldMode mode) {
    if (exclusive.isEmpty() && read.isEmpty()) {
      return names;
    }
    List<String> missing = new ArrayList<>();
    for (String name : names) {
      Ownership same = current(name, mode);
      if (same != null) {
        requireValid(same);
        continue;
      }
      Ownership other = current(name, mode == HoldMode.READ ? HoldMode.EXCLUSIVE : HoldMode.READ);
      if (other != null) {
        requireValid(other);
        if (mode == HoldMode.EXCLUSIVE) {
          throw new IllegalStateException(
              "This thread reads %s and cannot upgrade to writing it: unlock the read side first"
                  .formatted(Names.quote(name)));
        }
      }
      missing.add(name);
    }
    return missing;
  }

  private static void requireValid(Ownership ownership) {
    if (!ownership.grip.isValid()) {
      throw new LockLostException(
          ownership.grip.lostException().getMessage()
              + ". This thread must unlock it before locking it again.");
    }
  }

  /** Returns the exclusive claims that this thread has on names that it is about to read. */
  Map<String, Claim> downgrades(List<String> names) {
    Map<String, Claim> claims = new HashMap<>();
    for (String name : names) {
      Ownership writing = current(name, HoldMode.EXCLUSIVE);
      if (writing != null) {
        claims.put(name, writing.grip.forDowngrade());
      }
    }
    return claims;
  }

  /** Counts an entry to each name, given the grip on those that were missing. */
  Grip enter(List<String> names, HoldMode mode, @Nullable Grip taken, boolean fixed) {
    Ownerships owned = in(mode);
    if (taken != null && names.size() == 1 && owned.isEmpty() && mode == HoldMode.EXCLUSIVE) {
      owned.add(new Ownership(names.get(0), taken, fixed, null));
      return taken;
    }
    if (taken != null) {
      requireNoLossDuringWait(names, mode, taken);
    }
    for (String name : names) {
      Ownership old = owned.get(name);
      if (old != null && !old.isExcused()) {
        old.entries++;
        continue;
      }
      if (old != null) {
        owned.remove(old);
      }
      Grip part = requireNonNull(taken).part(name);
      owned.add(new Ownership(name, part, fixed && names.size() == 1, old));
    }
    return requireNonNull(lease(names, mode));
  }

  private void requireNoLossDuringWait(List<String> names, HoldMode mode, Grip taken) {
    try {
      List<String> unused = missing(names, mode);
    } catch (LockLostException e) {
      var unused = taken.release();
      throw e;
    }
  }

  void exit(List<String> names, HoldMode mode) {
    Ownerships owned = in(mode);
    if (names.size() == 1) {
      Ownership only = require(owned, names.get(0));
      if (only.entries > 1) {
        Waiting.resultOf(exit(owned, only));
      } else {
        Waiting.join(only.grip.context(), () -> exit(owned, only));
      }
      return;
    }
    List<Ownership> all = names.stream().map(name -> require(owned, name)).toList();
    Waiting.join(
        all.get(0).grip.context(),
        () ->
            CompletableFuture.allOf(
                all.stream().map(each -> exit(owned, each)).toArray(CompletableFuture[]::new)));
  }

  private static Ownership require(Ownerships owned, String name) {
    Ownership ownership = owned.get(name);
    if (ownership == null) {
      throw new IllegalMonitorStateException(
          "This thread does not hold lock "
              + Names.quote(name)
              + ". Unlock on the thread that locked, or use acquire(), whose Lease any thread may close.");
    }
    return ownership;
  }

  private static CompletableFuture<@Nullable Void> exit(Ownerships owned, Ownership ownership) {
    if (--ownership.entries > 0) {
      // An unlock that was excused but made all the same must not also excuse the outer one.
      ownership.excused = Math.max(0, ownership.excused - 1);
      return ownership.grip.isValid()
          ? Grip.RELEASED
          : failedFuture(ownership.grip.lostException());
    }
    owned.remove(ownership);
    if (ownership.replaced != null) {
      owned.add(ownership.replaced);
    }
    return ownership.grip.release();
  }

  /** Marks the latest entry to these names as a {@code withLock}. */
  Scope scope(List<String> names, HoldMode mode) {
    Ownership[] entered = new Ownership[names.size()];
    for (int i = 0; i < entered.length; i++) {
      entered[i] = require(in(mode), names.get(i));
      entered[i].scopes++;
    }
    return () -> {
      for (Ownership ownership : entered) {
        ownership.scopes--;
      }
      exit(names, mode);
    };
  }

  boolean isHeld(List<String> names, HoldMode mode) {
    Grip grip = lease(names, mode);
    if (grip == null || grip.isValid()) {
      return grip != null;
    }
    // The caller may now skip its unlock, so no name of this lock may go on being renewed.
    grip.lose("another name of the same lock was lost");
    for (String name : names) {
      Ownership ownership = require(in(mode), name);
      ownership.excused = Math.min(ownership.excused + 1, ownership.entries);
    }
    return false;
  }

  @Nullable Grip lease(List<String> names, HoldMode mode) {
    if (names.size() == 1) {
      Ownership ownership = current(names.get(0), mode);
      return ownership == null ? null : ownership.grip;
    }
    List<Grip> parts = new ArrayList<>();
    for (String name : names) {
      Ownership ownership = current(name, mode);
      if (ownership == null) {
        return null;
      }
      parts.add(ownership.grip);
    }
    return new Bundle(names, parts);
  }
}
