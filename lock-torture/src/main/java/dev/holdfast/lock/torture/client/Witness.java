package dev.holdfast.lock.torture.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.LockTimeoutException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.torture.history.Event;
import dev.holdfast.lock.torture.history.Kind;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** Records what one client sees, as it sees it, so that a kill takes nothing away. Thread-safe. */
final class Witness {
  private static final Duration GRACE = Duration.ofMillis(250);
  private static final long BEAT_MILLIS = 20;
  private static final long LOOK_MILLIS = 10;
  private static final int LOOKS_PER_REPORT = 10;

  private final String who;
  private final Consumer<Event> history;
  private final AtomicLong calls = new AtomicLong();
  private final AtomicLong stalled = new AtomicLong();

  /** When each open call is due, on a clock that leaves out the stalls. */
  private final Map<String, Long> due = new ConcurrentHashMap<>();

  Witness(String who, Consumer<Event> history) {
    this.who = who;
    this.history = history;
  }

  void record(Kind kind, String id, String subject, long value) {
    history.accept(Event.now(who, kind, id, subject, value));
  }

  /**
   * Records each time that this JVM kept a sleeping thread waiting, and logs why a call is late.
   */
  void beat() throws InterruptedException {
    for (long last = System.nanoTime(); ; ) {
      Thread.sleep(BEAT_MILLIS);
      long now = System.nanoTime();
      long late = now - last - MILLISECONDS.toNanos(BEAT_MILLIS);
      if (late > MILLISECONDS.toNanos(BEAT_MILLIS) / 2) {
        history.accept(new Event(now, who, Kind.STALL, "", "", late));
        stalled.addAndGet(late);
      }
      if (due.values().removeIf(time -> now - stalled.get() - time > 0)) {
        logStacks();
      }
      last = now;
    }
  }

  private static void logStacks() {
    StringBuilder stacks = new StringBuilder();
    Thread.getAllStackTraces()
        .forEach(
            (thread, frames) -> {
              stacks.append('\n').append(thread.getName()).append(' ').append(thread.getState());
              Arrays.stream(frames).forEach(frame -> stacks.append("\n\tat ").append(frame));
            });
    LoggerFactory.getLogger(Witness.class).warn("A call is overdue:{}", stacks);
  }

  Call begin(String what, Duration limit) {
    Call call = new Call(who + "/" + calls.incrementAndGet());
    long allowed = limit.plus(GRACE).toNanos();
    due.put(call.id, System.nanoTime() - stalled.get() + allowed);
    record(Kind.CALL, call.id, what, allowed);
    return call;
  }

  /** One call of the API, and the hold that it wins. It belongs to one thread. */
  final class Call {
    final String id;
    private boolean ended;

    private Call(String id) {
      this.id = id;
    }

    /** Makes the call. The result is empty if it was refused or failed. */
    <T> Optional<T> make(Callable<Optional<T>> call) {
      try {
        Optional<T> result = call.call();
        end(result.isPresent() ? "ok" : "busy");
        return result;
      } catch (Exception e) {
        end(outcomeOf(e));
        return Optional.empty();
      }
    }

    /** Stops the call's clock, unless that was done already. */
    void end(String outcome) {
      if (!ended) {
        ended = true;
        due.remove(id);
        record(Kind.RETURN, id, outcome, 0);
      }
    }

    private String outcomeOf(Throwable failure) {
      if (failure instanceof ExecutionException && failure.getCause() != null) {
        return outcomeOf(failure.getCause());
      } else if (failure instanceof LockTimeoutException) {
        return "busy";
      } else if (failure instanceof LockUnavailableException) {
        return "unavailable";
      } else if (failure instanceof LockLostException) {
        return "lost";
      } else if (failure instanceof CancellationException) {
        return "cancelled";
      }
      failure.printStackTrace();
      record(Kind.ERROR, id, id + " threw " + failure, 0);
      return "error";
    }

    /** Records the start of the hold, unless it is lost already. */
    boolean holds(Lease lease, Kind mode, List<String> names, int permits) {
      long now = System.nanoTime();
      boolean valid = lease.isValid();
      if (valid) {
        names.forEach(name -> history.accept(new Event(now, who, mode, id, name, permits)));
      }
      return valid;
    }

    /**
     * Keeps the hold for this long, or until it is lost. The clock is read before each look, so
     * that a pause between the two cannot stretch what is recorded.
     */
    void keep(Lease lease, Duration time) throws InterruptedException {
      long now = System.nanoTime();
      long end = now + time.toNanos();
      long validAt = 0;
      int looks = 0;
      for (; lease.isValid(); now = System.nanoTime()) {
        validAt = now;
        if (now - end >= 0) {
          validAt(validAt);
          return;
        }
        if (looks++ % LOOKS_PER_REPORT == 0) {
          validAt(validAt);
        }
        Thread.sleep(Math.min(LOOK_MILLIS, time.toMillis()));
      }
      if (looks > 0) {
        validAt(validAt);
      }
      record(Kind.LOST, id, "", 0);
      Thread.sleep(LOOK_MILLIS);
      if (lease.isValid()) {
        record(Kind.ERROR, id, id + " was valid again after its loss", 0);
      }
    }

    private void validAt(long time) {
      history.accept(new Event(time, who, Kind.VALID, id, "", 0));
    }
  }
}
