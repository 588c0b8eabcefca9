package dev.holdfast.lock.hazelcast;

import com.hazelcast.core.HazelcastInstance;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.core.Engine;
import dev.holdfast.lock.spi.LockProvider;
import dev.holdfast.lock.spi.LockUrl;
import dev.holdfast.lock.spi.Settings;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Opens {@code hazelcast://} URLs. It is public for {@link java.util.ServiceLoader}; applications
 * use {@link LockFactory#open} or {@link HazelcastLocks}.
 */
public final class HazelcastProvider implements LockProvider {
  @Override
  public String name() {
    return "lock-hazelcast";
  }

  @Override
  public Set<String> schemes() {
    return Set.of("hazelcast");
  }

  @Override
  public Optional<String> usualUrl() {
    return Optional.of("hazelcast://localhost:" + Connection.USUAL_PORT);
  }

  @Override
  public LockFactory open(LockUrl url) {
    return start(Connection.open(url), url.settings());
  }

  @Override
  public Optional<Class<?>> clientType() {
    return Optional.of(HazelcastInstance.class);
  }

  @Override
  public LockFactory openOver(List<?> clients, Settings settings) {
    if (clients.size() != 1 || !(clients.get(0) instanceof HazelcastInstance instance)) {
      throw new LockConfigurationException(name() + " takes exactly one HazelcastInstance.");
    }
    return start(Connection.over(instance), settings.allowOnly());
  }

  private static LockFactory start(Connection connection, Settings settings) {
    return Engine.start(new HazelcastStore(connection, settings, InstantSource.system()), settings);
  }
}
