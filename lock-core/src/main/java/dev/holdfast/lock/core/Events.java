package dev.holdfast.lock.core;

import dev.holdfast.lock.LockEvent;
import dev.holdfast.lock.LockListener;
import dev.holdfast.lock.core.spi.Batcher;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells a factory's listeners how waits and holds end, off the engine's threads and in order. */
final class Events {
  private static final Logger log = LoggerFactory.getLogger(Events.class);
  private static final int LARGEST_BACKLOG = 65_536;

  final List<LockListener> listeners = new CopyOnWriteArrayList<>();

  private final Scheduler scheduler;
  private final Batcher<LockEvent> delivery;
  private final AtomicInteger backlog = new AtomicInteger();
  private final AtomicBoolean warned = new AtomicBoolean();

  Events(Scheduler scheduler) {
    this.scheduler = scheduler;
    this.delivery = new Batcher<>(LARGEST_BACKLOG, scheduler::callBack, this::deliver);
  }

  boolean hasListeners() {
    return !listeners.isEmpty();
  }

  void follow(Pending pending, List<String> names, Terms terms, long waitStart) {
    if (!hasListeners()) {
      return;
    }
    var unused =
        pending.whenComplete(
            (outcome, failure) -> {
              if (outcome instanceof Grip grip) {
                long holdStart = emit(LockEvent.Type.ACQUIRED, names, terms, waitStart);
                grip.watch(
                    lost ->
                        emit(
                            lost ? LockEvent.Type.LOST : LockEvent.Type.RELEASED,
                            names,
                            terms,
                            holdStart));
              } else if (failure == null) {
                emit(LockEvent.Type.TIMED_OUT, names, terms, waitStart);
              } else if (!pending.isCancelled()) {
                emit(LockEvent.Type.FAILED, names, terms, waitStart);
              }
            });
  }

  /** Returns the time of the event. */
  private long emit(LockEvent.Type type, List<String> names, Terms terms, long since) {
    long now = scheduler.now();
    if (backlog.get() < LARGEST_BACKLOG) {
      backlog.incrementAndGet();
      Duration duration = Duration.ofNanos(now - since);
      delivery.add(
          new LockEvent(type, List.copyOf(names), terms.access().mode(), terms.label(), duration));
    } else if (!warned.getAndSet(true)) {
      log.warn("A lock listener is {} events behind, so events are being dropped", LARGEST_BACKLOG);
    }
    return now;
  }

  private void deliver(List<LockEvent> events, Runnable done) {
    for (LockEvent event : events) {
      for (LockListener listener : listeners) {
        try {
          listener.on(event);
        } catch (RuntimeException | Error e) {
          log.error("A lock listener threw", e);
        }
      }
      backlog.decrementAndGet();
    }
    done.run();
  }
}
