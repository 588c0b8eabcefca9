package dev.holdfast.lock.zookeeper;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.core.Engine;
import dev.holdfast.lock.spi.LockProvider;
import dev.holdfast.lock.spi.LockUrl;
import dev.holdfast.lock.spi.Settings;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.curator.framework.CuratorFramework;

/**
 * Opens {@code zookeeper://} URLs. It is public for {@link java.util.ServiceLoader}; applications
 * use {@link LockFactory#open} or {@link ZooKeeperLocks}.
 */
public final class ZooKeeperProvider implements LockProvider {
  @Override
  public String name() {
    return "lock-zookeeper";
  }

  @Override
  public Set<String> schemes() {
    return Set.of("zookeeper");
  }

  @Override
  public Optional<String> usualUrl() {
    return Optional.of("zookeeper://localhost:" + Client.USUAL_PORT);
  }

  @Override
  public LockFactory open(LockUrl url) {
    Settings settings = url.settings().allowOnly();
    return start(Client.to(url), settings);
  }

  @Override
  public Optional<Class<?>> clientType() {
    return Optional.of(CuratorFramework.class);
  }

  @Override
  public LockFactory openOver(List<?> clients, Settings settings) {
    if (clients.size() != 1 || !(clients.get(0) instanceof CuratorFramework client)) {
      throw new LockConfigurationException(name() + " takes exactly one CuratorFramework.");
    }
    return start(Client.over(client), settings.allowOnly());
  }

  private static LockFactory start(Client client, Settings settings) {
    return Engine.start(new ZooKeeperStore(Connection.open(client, settings), settings), settings);
  }
}
