package dev.holdfast.lock.core;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** A gate for one semaphore's permits. Each holder has a bid of its own. */
final class PermitGate extends Gate {
  /** What requests have in common where any bid of one would suit the others. */
  record Key(String name, int permits, long lease) {}

  private final Key key;
  private final Set<Hold> holders = new HashSet<>(2);

  PermitGate(Context context, Key key) {
    super(context, key.name);
    this.key = key;
  }

  @Override
  Object key() {
    return key;
  }

  @Override
  int room() {
    return key.permits - holders.size();
  }

  @Override
  Collection<Hold> holders() {
    return holders;
  }

  @Override
  void addHolder(Hold hold) {
    holders.add(hold);
  }

  @Override
  boolean removeHolder(Hold hold) {
    return holders.remove(hold);
  }
}
