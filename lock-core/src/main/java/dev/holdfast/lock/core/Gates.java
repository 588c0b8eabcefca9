package dev.holdfast.lock.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.core.spi.Claim;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A factory's live gates. A name that nobody here holds or wants has none. */
final class Gates {
  private static final long CLOSING_POLL = MILLISECONDS.toNanos(2);

  final AtomicInteger releasesUnderWay = new AtomicInteger();

  private final Context context;

  /** Each gate by its key, or if it is private to one request, by itself. */
  private final ConcurrentMap<Object, Gate> live = new ConcurrentHashMap<>();

  private final AtomicBoolean closing = new AtomicBoolean();
  private volatile boolean closed;

  Gates(Context context) {
    this.context = context;
  }

  Request submit(Request request) {
    Object key = keyOf(request);
    Gate gate = key == null ? null : live.get(key);
    if (gate == null) {
      Gate fresh =
          pinned(
              key instanceof PermitGate.Key permits
                  ? new PermitGate(context, permits)
                  : new SoleGate(context, request.name));
      gate = live.putIfAbsent(key == null ? fresh : key, fresh);
      if (gate == null) {
        gate = fresh;
      } else {
        retire(fresh);
      }
    }
    gate.join(request);
    return request;
  }

  /**
   * Returns the key of the gate in whose line a request waits, or null if it needs its own. A fair
   * request must keep its place in the store, and a reader must not pass a writer there. A permit
   * that will hardly wait needs the store's own answer: waiters here do not prove that none is
   * free.
   */
  private @Nullable Object keyOf(Request request) {
    Terms terms = request.terms;
    if (terms.isPlainExclusive()) {
      return request.name;
    }
    return terms.fair()
            || terms.access().mode() != HoldMode.PERMIT
            || request.patience.deadline() - context.scheduler.now() <= context.promptAnswer()
        ? null
        : new PermitGate.Key(request.name, terms.access().permits(), terms.lease());
  }

  void resubmit(Gate retired, Request request) {
    forget(retired);
    var unused = submit(request);
  }

  /** Gives a bare hold its gate. */
  Hold adopt(Request request) {
    pinned(new SoleGate(context, request.name)).adopt(request);
    if (request.getNow(null) instanceof Hold hold) {
      return hold;
    }
    throw new IllegalStateException("An in-process store refused a name that nobody else held");
  }

  private Gate pinned(Gate gate) {
    if (context.inProcess) {
      BareSlots.pin(gate.name);
    }
    return gate;
  }

  void publish(Gate gate) {
    live.put(gate.key(), gate);
  }

  void forget(Gate gate) {
    if (!live.remove(gate.key(), gate)) {
      live.remove(gate);
    }
  }

  /** Ends a gate that has released whatever it claimed. */
  void retire(Gate gate) {
    forget(gate);
    if (context.inProcess) {
      BareSlots.unpin(gate.name);
    }
  }

  /** Lets a claim stay for the time given. A store in this process has no clock to end it. */
  void leaveToExpire(String name, Claim claim, long time) {
    if (context.inProcess) {
      BareSlots.pin(name);
      CompletableFuture.delayedExecutor(time, NANOSECONDS, Runnable::run)
          .execute(
              () -> {
                var unused = claim.release();
                BareSlots.unpin(name);
              });
    }
  }

  boolean isClosing() {
    return closing.get();
  }

  boolean isClosed() {
    return closed;
  }

  /** Fails the waiters, gives holders the timeout, and abandons the rest. False if repeated. */
  boolean close() {
    if (!closing.compareAndSet(false, true)) {
      return false;
    }
    if (context.inProcess) {
      BareSlots.revealAll();
    }
    live.values().forEach(Gate::failWaiters);
    long deadline = System.nanoTime() + context.timeout;
    boolean interrupted = false;
    while ((!live.isEmpty() || releasesUnderWay.get() > 0) && deadline - System.nanoTime() > 0) {
      LockSupport.parkNanos(CLOSING_POLL);
      interrupted |= Thread.interrupted();
    }
    live.values().forEach(Gate::abandon);
    // Another thread may be running a gate's steps, and holders must know before the store goes.
    while (!live.isEmpty() && deadline + context.timeout - System.nanoTime() > 0) {
      LockSupport.parkNanos(CLOSING_POLL);
    }
    closed = true;
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return true;
  }
}
