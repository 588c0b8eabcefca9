package dev.holdfast.lock.core;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.core.spi.Store;
import dev.holdfast.lock.spi.Settings;

/** Turns a {@link Store} into a {@link LockFactory}. */
public final class Engine {
  private Engine() {}

  /** Starts a factory, which closes the store when it is closed itself. */
  public static LockFactory start(Store store, Settings settings) {
    throw new UnsupportedOperationException("No engine for " + store.description());
  }
}
