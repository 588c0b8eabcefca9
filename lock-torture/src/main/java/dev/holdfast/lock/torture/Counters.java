package dev.holdfast.lock.torture;

import dev.holdfast.lock.torture.history.Event;
import dev.holdfast.lock.torture.history.Kind;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The guarded resource: two counters for each name, which holders read and then write. One refuses
 * a token below the highest that it has seen, and the other takes every write. Thread-safe.
 */
final class Counters {
  private static final class Pair {
    long fence;
    long fenced;
    long plain;
  }

  private final Map<String, Pair> pairs = new HashMap<>();
  private final Consumer<Event> history;

  Counters(Consumer<Event> history) {
    this.history = history;
  }

  /** Answers {@code read NAME TOKEN} with both values, or takes {@code write NAME TOKEN F P}. */
  synchronized String answer(String who, String request) {
    String[] word = request.split(" ", -1);
    String name = word[1];
    long token = Long.parseLong(word[2]);
    Pair pair = pairs.computeIfAbsent(name, absent -> new Pair());
    // A read raises the fence too, or a stale write could land between it and its own write.
    pair.fence = Math.max(pair.fence, token);
    if (word[0].equals("write")) {
      pair.plain = Long.parseLong(word[4]);
      history.accept(Event.now(who, Kind.PLAIN_WRITE, "", name, pair.plain));
      if (token < pair.fence) {
        history.accept(Event.now(who, Kind.REFUSED, "", name, token));
      } else if (token != 0) {
        pair.fenced = Long.parseLong(word[3]);
        history.accept(Event.now(who, Kind.FENCED_WRITE, "", name, pair.fenced));
      }
    }
    return pair.fenced + " " + pair.plain;
  }
}
