package dev.holdfast.lock.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.core.spi.Claim;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** A factory's live gates. A name that nobody here holds or wants has none. */
final class Gates {
  private static final long CLOSING_POLL = MILLISECONDS.toNanos(2);

  final AtomicInteger releasesUnderWay = new AtomicInteger();

  private final Context context;

  /** Shared gates by name, and each private gate by itself. */
  private final ConcurrentMap<Object, Gate> live = new ConcurrentHashMap<>();

  private final AtomicBoolean closing = new AtomicBoolean();
  private volatile boolean closed;

  Gates(Context context) {
    this.context = context;
  }

  Request submit(Request request) {
    boolean shared = request.terms.queuesLocally();
    Gate gate = shared ? live.get(request.name) : null;
    if (gate == null) {
      Gate fresh = open(request.name);
      gate = live.putIfAbsent(shared ? request.name : fresh, fresh);
      if (gate == null) {
        gate = fresh;
      } else {
        retire(fresh);
      }
    }
    gate.join(request);
    return request;
  }

  void resubmit(Gate retired, Request request) {
    forget(retired);
    var unused = submit(request);
  }

  /** Gives a bare hold its gate. */
  Hold adopt(Request request) {
    open(request.name).adopt(request);
    if (request.getNow(null) instanceof Hold hold) {
      return hold;
    }
    throw new IllegalStateException("An in-process store refused a name that nobody else held");
  }

  private Gate open(String name) {
    if (context.inProcess) {
      BareSlots.pin(name);
    }
    return new Gate(context, name);
  }

  void publish(Gate gate) {
    live.put(gate.name, gate);
  }

  void forget(Gate gate) {
    if (!live.remove(gate.name, gate)) {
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

  /** Ends a gate whose claim stays in the store for the time given. */
  void retireLeaving(Gate gate, Claim claim, long time) {
    forget(gate);
    if (context.inProcess) {
      CompletableFuture.delayedExecutor(time, NANOSECONDS, Runnable::run)
          .execute(
              () -> {
                var unused = claim.release();
                BareSlots.unpin(gate.name);
              });
    }
  }

  boolean isClosing() {
    return closing.get();
  }

  boolean isClosed() {
    return closed;
  }

  void requireOpen() {
    if (isClosing()) {
      throw new IllegalStateException("The lock factory is closed");
    }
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
