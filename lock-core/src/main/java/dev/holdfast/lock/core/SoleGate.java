package dev.holdfast.lock.core;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A gate with one holder at a time. */
final class SoleGate extends Gate {
  private @Nullable Hold holder;

  SoleGate(Context context, String name) {
    super(context, name);
  }

  @Override
  Object key() {
    return name;
  }

  @Override
  int room() {
    return holder == null ? 1 : 0;
  }

  @Override
  Collection<Hold> holders() {
    return holder == null ? List.of() : List.of(holder);
  }

  @Override
  void addHolder(Hold hold) {
    holder = hold;
  }

  @Override
  boolean removeHolder(Hold hold) {
    if (!hold.equals(holder)) {
      return false;
    }
    holder = null;
    return true;
  }
}
