package dev.holdfast.lock.core;

import dev.holdfast.lock.core.spi.Claim;
import org.jspecify.annotations.Nullable;

/** One caller's wait for one name. */
final class Request extends Pending {
  final String name;
  final Terms terms;
  final Patience patience;

  /** The thread that will own the hold, or null if its handle will. */
  final @Nullable Thread owner;

  final @Nullable Claim downgradeOf;

  volatile @Nullable Gate gate;

  // Confined to the gate.
  Scheduler.Alarm alarm = Scheduler.Alarm.NONE;
  @Nullable Request earlier;
  @Nullable Request later;

  Request(
      String name,
      Terms terms,
      Patience patience,
      @Nullable Thread owner,
      @Nullable Claim downgradeOf) {
    this.name = name;
    this.terms = terms;
    this.patience = patience;
    this.owner = owner;
    this.downgradeOf = downgradeOf;
  }

  @Override
  void cleanUp() {
    Gate joined = gate;
    if (joined != null) {
      joined.withdraw(this);
    }
  }
}
