package dev.holdfast.lock.core;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.core.spi.Store;
import dev.holdfast.lock.spi.Settings;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a {@link Store} into a {@link LockFactory}. */
public final class Engine {
  private static final Logger log = LoggerFactory.getLogger(Engine.class);

  private Engine() {}

  /** Starts a factory, which closes the store when it is closed itself. */
  public static LockFactory start(Store store, Settings settings) {
    if (settings.isGuessed()) {
      log.warn(
          "Locks are in {}, namespace '{}', chosen by the classpath alone. Set lock.url or LOCK_URL to name the store.",
          store.description(),
          settings.namespace());
    } else {
      log.info("Locks are in {}, namespace '{}'", store.description(), settings.namespace());
    }
    return new EngineFactory(new Context(store, settings, new ThreadScheduler()));
  }
}
