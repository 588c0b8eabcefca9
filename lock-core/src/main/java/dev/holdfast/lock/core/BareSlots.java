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
  /** Enough that threads on different names seldom share a cache line. */
  private static final int SLOTS = 1 << 17;

  private static final AtomicReferenceArray<@Nullable Object> slots =
      new AtomicReferenceArray<>(SLOTS);
  private static final List<Object> monitors = Stream.generate(Object::new).limit(256).toList();

  /** What a pinned slot has. Guarded by the slot's monitor, under which a bare hold also moves. */
  private static final class Pins {
    int count;
  }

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

  static boolean isTakenBy(int slot, BareHold hold) {
    return hold.equals(slots.get(slot));
  }

  static void pin(String name) {
    pin(slotOf(name));
  }

  private static void pin(int slot) {
    synchronized (monitors.get(slot % monitors.size())) {
      Pins pins = slots.get(slot) instanceof Pins earlier ? earlier : new Pins();
      if (pins.count++ == 0 && slots.getAndSet(slot, pins) instanceof BareHold hold) {
        hold.moveIntoEngine();
      }
    }
  }

  static void unpin(String name) {
    unpin(slotOf(name));
  }

  private static void unpin(int slot) {
    synchronized (monitors.get(slot % monitors.size())) {
      if (slots.get(slot) instanceof Pins pins && --pins.count == 0) {
        slots.set(slot, null);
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
