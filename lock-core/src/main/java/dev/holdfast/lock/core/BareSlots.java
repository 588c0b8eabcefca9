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
  private static final int SLOTS = 1024;

  /** Keeps each slot on a cache line of its own. */
  private static final int STRIDE = 16;

  private static final Object PINNED = new Object();
  private static final AtomicReferenceArray<@Nullable Object> slots =
      new AtomicReferenceArray<>(SLOTS * STRIDE);
  private static final List<Pins> pins = Stream.generate(Pins::new).limit(SLOTS).toList();

  /** The monitor under which a slot is pinned and its bare hold is moved. */
  private static final class Pins {
    int count;
  }

  private BareSlots() {}

  static int slotOf(String name) {
    return (name.hashCode() * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(SLOTS - 1);
  }

  static boolean take(int slot, BareHold hold) {
    return slots.compareAndSet(slot * STRIDE, null, hold);
  }

  static boolean vacate(int slot, BareHold hold) {
    return slots.compareAndSet(slot * STRIDE, hold, null);
  }

  static boolean isTakenBy(int slot, BareHold hold) {
    return hold.equals(slots.get(slot * STRIDE));
  }

  static void pin(String name) {
    pin(slotOf(name));
  }

  private static void pin(int slot) {
    Pins monitor = pins.get(slot);
    synchronized (monitor) {
      if (monitor.count++ == 0 && slots.getAndSet(slot * STRIDE, PINNED) instanceof BareHold hold) {
        hold.moveIntoEngine();
      }
    }
  }

  static void unpin(String name) {
    unpin(slotOf(name));
  }

  private static void unpin(int slot) {
    Pins monitor = pins.get(slot);
    synchronized (monitor) {
      if (--monitor.count == 0) {
        slots.set(slot * STRIDE, null);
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
      if (slots.get(slot * STRIDE) != null) {
        reveal(slot);
      }
    }
  }
}
