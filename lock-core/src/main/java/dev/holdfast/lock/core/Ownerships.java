package dev.holdfast.lock.core;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One thread's ownerships in one mode, by name. The usual case of just one needs no map. */
final class Ownerships {
  /** How many losses that may never be unlocked are remembered, to tell an unlock that comes. */
  private static final int LOSSES_KEPT = 256;

  private @Nullable Ownership latest;
  private @Nullable Map<String, Ownership> earlier;
  private int sweepAtSize = 2 * LOSSES_KEPT;

  boolean isEmpty() {
    return latest == null && earlier == null;
  }

  @Nullable Ownership get(String name) {
    if (latest != null && latest.name.equals(name)) {
      return latest;
    }
    return earlier == null ? null : earlier.get(name);
  }

  /** The name must be absent. */
  void add(Ownership ownership) {
    if (latest != null) {
      if (earlier == null) {
        earlier = new LinkedHashMap<>();
      }
      earlier.put(latest.name, latest);
      if (earlier.size() >= sweepAtSize) {
        forgetOldLosses(earlier);
      }
    }
    latest = ownership;
  }

  void remove(Ownership ownership) {
    if (ownership.equals(latest)) {
      latest = null;
    } else if (earlier != null && earlier.remove(ownership.name) != null && earlier.isEmpty()) {
      earlier = null;
      sweepAtSize = 2 * LOSSES_KEPT;
    }
  }

  private void forgetOldLosses(Map<String, Ownership> all) {
    List<Ownership> losses = all.values().stream().filter(Ownership::mayBeForgotten).toList();
    losses
        .subList(0, Math.max(0, losses.size() - LOSSES_KEPT))
        .forEach(old -> all.remove(old.name));
    sweepAtSize = 2 * Math.max(all.size(), LOSSES_KEPT);
  }
}
