package dev.holdfast.lock.spring;

import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import org.springframework.context.SmartLifecycle;

/** Lets locked calls finish at shutdown, before any bean that they use is destroyed. */
final class CallsInFlight implements SmartLifecycle {
  /** After the web server and the executors have stopped, and before connection factories do. */
  private static final int PHASE = 1;

  private final Duration patience;
  private final LongAdder begun = new LongAdder();
  private final LongAdder ended = new LongAdder();
  private volatile boolean running;

  CallsInFlight(Duration patience) {
    this.patience = patience;
  }

  void begin() {
    begun.increment();
  }

  void end() {
    ended.increment();
  }

  /** Reading the ends first can only count too many. */
  long count() {
    long finished = ended.sum();
    return begun.sum() - finished;
  }

  @Override
  public void start() {
    running = true;
  }

  @Override
  public void stop() {
    running = false;
    long start = System.nanoTime();
    try {
      while (count() > 0) {
        if (System.nanoTime() - start > patience.toNanos()) {
          LockedCall.LOG.warn(
              "Shutting down with %d @DistributedLock calls still running after %s. They will lose their locks."
                  .formatted(count(), patience));
          return;
        }
        Thread.sleep(10);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public int getPhase() {
    return PHASE;
  }
}
