package dev.holdfast.lock.redis.wire;

import java.util.Locale;
import java.util.concurrent.CompletableFuture;

/**
 * One operation of {@code locks.lua}, and its reply. One that is called off unsent is never
 * completed.
 */
final class Operation extends CompletableFuture<Object> {
  enum Kind {
    ACQUIRE(true),
    RELEASE(false),
    RENEW(true),
    CONFIRM(false),
    HOLDERS(false),
    ADVANCE(true);

    /** Whether a success is a promise, which a failover must not take back. */
    final boolean promises;

    final String scriptName = name().toLowerCase(Locale.ROOT);

    Kind(boolean promises) {
      this.promises = promises;
    }
  }

  final Kind kind;
  final int slot;
  final byte[] key;
  final byte[] queue;
  final String[] arguments;

  // Confined to the event loop: how the operation is sent while its slot migrates.
  boolean alone;
  boolean asking;
  int detours;
  long firstDetour;

  private boolean sent;
  private boolean calledOff;

  Operation(Kind kind, int slot, byte[] key, byte[] queue, String... arguments) {
    this.kind = kind;
    this.slot = slot;
    this.key = key;
    this.queue = queue;
    this.arguments = arguments;
  }

  /** Returns false if the operation was called off and must not be sent. */
  synchronized boolean markSent() {
    sent |= !calledOff;
    return !calledOff;
  }

  /** Notes that the server turned the operation away without running it. */
  synchronized void markUnsent() {
    sent = false;
  }

  /** Stops any further sending. True, once, if the operation has not run and now never will. */
  synchronized boolean callOff() {
    boolean prevented = !sent && !calledOff;
    calledOff = true;
    return prevented;
  }

  boolean needsReplicas(Object reply) {
    return kind.promises && reply instanceof Long number && number > 0;
  }
}
