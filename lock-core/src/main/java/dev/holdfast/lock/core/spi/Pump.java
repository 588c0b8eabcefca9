package dev.holdfast.lock.core.spi;

/**
 * Lets a thread that waits for the store do the store's I/O meanwhile. With a nearby server,
 * passing a call to an I/O thread and the reply back takes time and a second core. Thread-safe.
 */
public interface Pump {
  /** Leaves all I/O to the store's own threads. */
  Pump NONE = new Pump() {};

  /** Says that this thread is about to call the store, and will pump until it leaves. */
  default void join() {}

  /** Does whatever I/O is due, unless another thread is at it. It never blocks. */
  default void stroke() {}

  /** Hands whatever is still open back to the store's own threads. */
  default void leave() {}
}
