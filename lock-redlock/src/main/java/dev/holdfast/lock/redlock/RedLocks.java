package dev.holdfast.lock.redlock;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.spi.Settings;
import java.util.List;
import org.redisson.api.RedissonClient;

/** Opens RedLock over the application's own clients, for per-master passwords and TLS. */
public final class RedLocks {
  private RedLocks() {}

  /** As {@link #over(List, String)}, with the default options. */
  public static LockFactory over(List<? extends RedissonClient> masters) {
    return over(masters, "");
  }

  /**
   * Opens a factory over one single-server client for each master. To start while a master is down,
   * make the clients with {@code setLazyInitialization(true)}. Closing the factory leaves them
   * open.
   *
   * @param options as in a URL's query, such as {@code lease=10s&namespace=}
   * @throws LockConfigurationException if there are fewer than three masters, or one comes twice
   * @throws LockUnavailableException if no majority answers
   */
  public static LockFactory over(List<? extends RedissonClient> masters, String options) {
    return new RedLockProvider().openOver(masters, Settings.parse(options));
  }
}
