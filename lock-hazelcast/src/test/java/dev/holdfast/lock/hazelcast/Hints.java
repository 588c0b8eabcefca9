package dev.holdfast.lock.hazelcast;

import dev.holdfast.lock.core.spi.Signals;
import java.util.concurrent.CountDownLatch;

/** Stands where the engine would, to hear a claim's signals. */
final class Hints implements Signals {
  final CountDownLatch retried = new CountDownLatch(1);

  @Override
  public void retry() {
    retried.countDown();
  }

  @Override
  public void lost(String reason) {
    throw new AssertionError(reason);
  }
}
