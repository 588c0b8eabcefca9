package dev.holdfast.lock.redis;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.spi.Settings;
import java.util.List;
import org.redisson.api.RedissonClient;

/** Opens locks over the application's own {@link RedissonClient}. */
public final class RedisLocks {
  private RedisLocks() {}

  /** As {@link #over(RedissonClient, String)}, with the default options. */
  public static LockFactory over(RedissonClient client) {
    return over(client, "");
  }

  /**
   * Opens a factory that uses the client's servers, credentials, TLS and threads, on up to two
   * connections of its own to each master. Closing the factory leaves the client open.
   *
   * @param options as in a URL's query, such as {@code lease=10s&namespace=}
   * @throws LockConfigurationException if an option, or the server's set-up, is wrong
   * @throws LockUnavailableException if the server does not answer
   */
  public static LockFactory over(RedissonClient client, String options) {
    return new RedisProvider().openOver(List.of(client), Settings.parse(options));
  }
}
