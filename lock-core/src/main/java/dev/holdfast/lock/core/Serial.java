package dev.holdfast.lock.core;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs tasks one at a time, in order, on whichever thread finds it idle. No lock is held while a
 * task runs and a nested task waits its turn, so tasks may call stores and other serials freely.
 */
class Serial implements Executor {
  private static final Logger log = LoggerFactory.getLogger(Serial.class);

  private boolean running;
  private @Nullable Queue<Runnable> backlog;

  @Override
  public final void execute(Runnable task) {
    for (Runnable next = admit(task); next != null; next = next()) {
      try {
        next.run();
      } catch (RuntimeException | Error e) {
        // The task may be another caller's, and the backlog must go on or its waiters would hang.
        log.error("A step of the lock engine failed", e);
      }
    }
  }

  private synchronized @Nullable Runnable admit(Runnable task) {
    if (!running) {
      running = true;
      return task;
    }
    if (backlog == null) {
      backlog = new ArrayDeque<>(4);
    }
    backlog.add(task);
    return null;
  }

  private synchronized @Nullable Runnable next() {
    Runnable next = backlog == null ? null : backlog.poll();
    if (next == null) {
      running = false;
      backlog = null;
    }
    return next;
  }
}
