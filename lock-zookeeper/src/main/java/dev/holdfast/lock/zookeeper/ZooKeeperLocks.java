package dev.holdfast.lock.zookeeper;

import static java.util.Objects.requireNonNull;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.spi.Settings;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;

/**
 * Locks over the application's own, started Curator client, with its namespace, ACLs and TLS. The
 * client stays open when the factory is closed. Close it after the factory: ending its session
 * frees every lock at once.
 */
public final class ZooKeeperLocks {
  private ZooKeeperLocks() {}

  /** As {@link #over(CuratorFramework, String)}, with the default options. */
  public static LockFactory over(CuratorFramework client) {
    return over(client, "");
  }

  /**
   * Opens a factory. A killed process frees its locks after the client's session timeout, whatever
   * the {@code lease}.
   *
   * @param options as in a URL's query, such as {@code timeout=5s&namespace=shop}
   * @throws LockConfigurationException if an option is wrong, the client is not started, or its
   *     chroot does not exist
   * @throws LockUnavailableException if ZooKeeper does not answer within the {@code timeout}
   */
  public static LockFactory over(CuratorFramework client, String options) {
    return new ZooKeeperProvider()
        .openOver(List.of(requireNonNull(client, "client")), Settings.parse(options));
  }
}
