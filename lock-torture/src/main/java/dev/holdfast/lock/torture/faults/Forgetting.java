package dev.holdfast.lock.torture.faults;

import dev.holdfast.lock.torture.history.Event;
import dev.holdfast.lock.torture.history.Kind;
import java.util.List;
import java.util.function.Consumer;

/**
 * Records that a store may have forgotten, between some time and now. This is the only source of
 * excuses for an unsafe history, so each use must match a limit in the backend's documentation.
 */
record Forgetting(Consumer<Event> history) {
  void everything(String fault, long since, List<String> names) {
    record(Kind.FORGOT_HOLDS, fault, since, names);
    ticks(fault, since, names);
  }

  void ticks(String fault, long since, List<String> names) {
    record(Kind.FORGOT_TICKS, fault, since, names);
  }

  private void record(Kind kind, String fault, long since, List<String> names) {
    long now = System.nanoTime();
    names.forEach(name -> history.accept(new Event(now, "store", kind, fault, name, now - since)));
  }
}
