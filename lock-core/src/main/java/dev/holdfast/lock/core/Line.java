package dev.holdfast.lock.core;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A gate's requests in arrival order. They are linked through their own fields, so that leaving
 * from the middle costs nothing and a held lock pays for no empty collection.
 */
final class Line {
  private @Nullable Request first;
  private @Nullable Request last;

  @Nullable Request first() {
    return first;
  }

  boolean contains(Request request) {
    return request.earlier != null || request.equals(first);
  }

  void add(Request request) {
    request.earlier = last;
    if (last == null) {
      first = request;
    } else {
      last.later = request;
    }
    last = request;
  }

  void remove(Request request) {
    request.alarm.cancel();
    if (request.earlier == null) {
      first = request.later;
    } else {
      request.earlier.later = request.later;
    }
    if (request.later == null) {
      last = request.earlier;
    } else {
      request.later.earlier = request.earlier;
    }
    request.earlier = null;
    request.later = null;
  }

  /** The action may remove the request that it is given. */
  void forEach(Consumer<Request> action) {
    for (Request request = first, next; request != null; request = next) {
      next = request.later;
      action.accept(request);
    }
  }

  boolean anyWaitsBeyond(long time) {
    for (Request request = first; request != null; request = request.later) {
      if (request.patience.deadline() > time) {
        return true;
      }
    }
    return false;
  }
}
