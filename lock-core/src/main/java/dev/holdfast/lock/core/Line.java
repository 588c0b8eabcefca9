package dev.holdfast.lock.core;

import static java.util.Objects.requireNonNull;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A gate's requests in arrival order, confined to its serial. They form a ring through their own
 * fields, and the gate extends this class, so that leaving from the middle costs nothing and a held
 * lock pays for no empty collection.
 */
abstract class Line extends Serial {
  private @Nullable Request first;
  private int length;

  final int lineLength() {
    return length;
  }

  final @Nullable Request firstInLine() {
    return first;
  }

  static boolean isInLine(Request request) {
    return request.later != null;
  }

  final void addToLine(Request request) {
    length++;
    if (first == null) {
      first = request;
    } else {
      link(requireNonNull(first.earlier), request);
    }
    link(request, first);
  }

  final void removeFromLine(Request request) {
    length--;
    request.alarm.cancel();
    if (request.equals(first)) {
      first = behind(request);
    }
    link(requireNonNull(request.earlier), requireNonNull(request.later));
    request.earlier = null;
    request.later = null;
  }

  private static void link(Request earlier, Request later) {
    earlier.later = later;
    later.earlier = earlier;
  }

  private @Nullable Request behind(Request request) {
    return requireNonNull(request.later).equals(first) ? null : request.later;
  }

  /** The action may remove the request that it is given. */
  final void forEachInLine(Consumer<Request> action) {
    for (Request request = first, next; request != null; request = next) {
      next = behind(request);
      action.accept(request);
    }
  }

  final boolean anyWaitsBeyond(long time) {
    for (Request request = first; request != null; request = behind(request)) {
      if (request.patience.deadline() > time) {
        return true;
      }
    }
    return false;
  }
}
