package dev.holdfast.lock.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/** A guarded resource that notices when too many are in it. */
final class Room {
  private final Semaphore places;
  private final int size;

  Room(int size) {
    this.size = size;
    this.places = new Semaphore(size);
  }

  void visit() {
    stay(1);
  }

  void visitAlone() {
    stay(size);
  }

  private void stay(int needed) {
    assertThat(places.tryAcquire(needed)).as("room for this holder").isTrue();
    LockSupport.parkNanos(500_000);
    places.release(needed);
  }
}
