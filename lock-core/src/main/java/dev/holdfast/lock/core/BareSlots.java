package dev.holdfast.lock.core;

import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The thin lock in front of an in-process store. A name hashes to a slot, shared by the whole JVM,
 * that is empty, has one {@link BareHold}, or is <em>pinned</em> by the gates of its names.
 *
 * <p>Taking an empty slot is the whole of an uncontended lock. Anything more, such as a rival, a
 * token or a listing, first pins the slot, which moves its bare hold into the engine. So a slot has
 * either one bare hold or claims in the store, never both, and every rule stays with the engine.
 */
final class BareSlots {
  /**
   * Enough that threads on different names seldom share a cache line. The property is for the model
   * checker, which copies every slot.
   */
  private static final int SLOTS = 1 << Integer.getInteger("holdfast.test.slotBits", 17);

  private static final AtomicReferenceArray<@Nullable Object> slots =
      new AtomicReferenceArray<>(SLOTS);

  /** A pinned slot has its count of pins. That changes, and a bare hold moves, under a monitor. */
  private static final List<Object> monitors = Stream.generate(Object::new).limit(256).toList();

  private BareSlots() {}

  static int slotOf(String name) {
    return (name.hashCode() * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(SLOTS - 1);
  }

  static boolean take(int slot, BareHold hold) {
    return slots.compareAndSet(slot, null, hold);
  }

  static boolean vacate(int slot, BareHold hold) {
    return slots.compareAndSet(slot, hold, null);
  }

  static @Nullable BareHold bareHold(int slot) {
    return slots.get(slot) instanceof BareHold hold ? hold : null;
  }

  /**
   * As {@link #bareHold}, but a hold that is just being moved has been by the time this returns.
   */
  static @Nullable BareHold bareHoldAtRest(int slot) {
    Object occupant = slots.get(slot);
    if (occupant instanceof Integer) {
      synchronized (monitorOf(slot)) {
        return null;
      }
    }
    return (BareHold) occupant;
  }

  private static Object monitorOf(int slot) {
    return monitors.get(slot % monitors.size());
  }

  static void pin(String name) {
    pin(slotOf(name));
  }

  private static void pin(int slot) {
    synchronized (monitorOf(slot)) {
      int pins = slots.get(slot) instanceof Integer earlier ? earlier + 1 : 1;
      if (slots.getAndSet(slot, pins) instanceof BareHold hold) {
        hold.moveIntoEngine();
      }
    }
  }

  static void unpin(String name) {
    unpin(slotOf(name));
  }

  private static void unpin(int slot) {
    synchronized (monitorOf(slot)) {
      if (slots.get(slot) instanceof Integer pins) {
        slots.set(slot, pins == 1 ? null : pins - 1);
      }
    }
  }

  /** Moves the slot's bare hold, if any, into the engine, where the store can see it. */
  static void reveal(int slot) {
    pin(slot);
    unpin(slot);
  }

  static void revealAll() {
    for (int slot = 0; slot < SLOTS; slot++) {
      if (slots.get(slot) != null) {
        reveal(slot);
      }
    }
  }
}
