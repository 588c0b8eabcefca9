package dev.holdfast.lock.core;

import java.util.concurrent.CompletableFuture;

/** A wait under way. Whoever completes it first decides it, so a grant never crosses a cancel. */
abstract class Pending extends CompletableFuture<Outcome> {
  /** Gives up the wait, leaving nothing held. Returns false if it had already ended. */
  final boolean withdraw() {
    boolean withdrawn = cancel(false);
    if (withdrawn) {
      cleanUp();
    }
    return withdrawn;
  }

  abstract void cleanUp();
}
