package dev.holdfast.lock.core;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.core.spi.Claim;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A {@link Lease} as the engine sees it: one hold, a bare one, or several together. */
abstract non-sealed class Grip implements Lease, Outcome {
  /** Shared by the paths that must not allocate. It is never handed to users. */
  static final CompletableFuture<@Nullable Void> RELEASED = completedFuture(null);

  /** Hears once how a hold ended. It runs on any thread, and must not block. */
  interface Watcher {
    void ended(boolean lost);
  }

  abstract Context context();

  abstract boolean isOwnedByThread();

  /** Fails with {@link LockLostException} if the hold was lost; a repeat does nothing. */
  abstract CompletableFuture<@Nullable Void> release();

  abstract void lose(String reason);

  abstract LockLostException lostException();

  abstract void watch(Watcher watcher);

  /** Returns the part that holds this name. */
  abstract Grip part(String name);

  /** See {@link Bid#forDowngrade}. Only for a part. */
  abstract Claim forDowngrade();

  @Override
  public final long fencingToken(String name) {
    return part(name).fencingToken();
  }

  @Override
  public final void onLost(Runnable action) {
    requireNonNull(action, "action");
    // Asking settles an expiry that nobody has noticed yet.
    boolean wasValid = isValid();
    // Of the watcher and this thread, the one that comes second runs the action.
    AtomicBoolean handedOff = new AtomicBoolean(wasValid);
    watch(
        lost -> {
          if (lost && handedOff.getAndSet(true)) {
            context().scheduler.callBack(action);
          }
        });
    if (!wasValid && handedOff.getAndSet(true)) {
      action.run();
    }
  }

  @Override
  public final void close() {
    requireHandle();
    Waiting.join(context(), this::release);
  }

  @Override
  public final CompletableFuture<Void> closeAsync() {
    requireHandle();
    return context().scheduler.forUser(release());
  }

  private void requireHandle() {
    if (isOwnedByThread()) {
      throw new IllegalStateException(
          "This lease belongs to a thread: unlock() or the end of withLock releases it");
    }
  }

  static IllegalArgumentException notHeld(String name) {
    return new IllegalArgumentException("This lease does not hold " + Names.quote(name));
  }
}
