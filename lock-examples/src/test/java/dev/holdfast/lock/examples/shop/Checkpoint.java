package dev.holdfast.lock.examples.shop;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.h2.api.Trigger;

/**
 * Stops one request inside its locked method. It works as a trigger in the test's own database, so
 * the application needs no hook for tests.
 */
public final class Checkpoint implements AutoCloseable {
  private static final Map<Object, Checkpoint> armed = new ConcurrentHashMap<>();

  private final CountDownLatch reached = new CountDownLatch(1);
  private final CountDownLatch opened = new CountDownLatch(1);

  /** Stops the next write of a row with this first column, until closed. */
  static Checkpoint at(Object key) {
    Checkpoint checkpoint = new Checkpoint();
    armed.put(key, checkpoint);
    return checkpoint;
  }

  boolean isReached() {
    return reached.getCount() == 0;
  }

  void awaitArrival() throws InterruptedException {
    assertThat(reached.await(60, SECONDS)).as("a request reached the checkpoint").isTrue();
  }

  void open() {
    opened.countDown();
  }

  @Override
  public void close() {
    open();
  }

  /** Also makes each write take a moment, so that a lock released too early shows. */
  public static final class OnWrite implements Trigger {
    @Override
    public void fire(Connection connection, Object[] oldRow, Object[] newRow) {
      try {
        Thread.sleep(5);
        Checkpoint checkpoint = armed.remove(newRow[0]);
        if (checkpoint != null) {
          checkpoint.reached.countDown();
          checkpoint.opened.await();
        }
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
