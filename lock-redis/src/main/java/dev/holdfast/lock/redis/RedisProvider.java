package dev.holdfast.lock.redis;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.core.Engine;
import dev.holdfast.lock.redis.wire.RedisStore;
import dev.holdfast.lock.redis.wire.RedissonTopology;
import dev.holdfast.lock.redis.wire.Startup;
import dev.holdfast.lock.redis.wire.Topology;
import dev.holdfast.lock.redis.wire.Tuning;
import dev.holdfast.lock.spi.LockProvider;
import dev.holdfast.lock.spi.LockUrl;
import dev.holdfast.lock.spi.Settings;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import org.redisson.api.RedissonClient;
import org.redisson.config.NatMapper;

/** Opens Redis URLs. Found by {@link ServiceLoader}; applications do not call it. */
public final class RedisProvider implements LockProvider {
  @Override
  public String name() {
    return "lock-redis";
  }

  @Override
  public Set<String> schemes() {
    return Set.of(
        "redis", "rediss", "redis-sentinel", "rediss-sentinel", "redis-cluster", "rediss-cluster");
  }

  @Override
  public Optional<String> usualUrl() {
    return Optional.of("redis://localhost:6379");
  }

  @Override
  public Optional<Class<?>> clientType() {
    return Optional.of(RedissonClient.class);
  }

  @Override
  public LockFactory open(LockUrl url) {
    return open(url, NatMapper.direct());
  }

  /** The mapper lets a test put proxies before the addresses that servers announce. */
  static LockFactory open(LockUrl url, NatMapper mapper) {
    int replicas = replicas(url.settings(), url.scheme().contains("-"));
    return start(url.toString(), UrlTopologies.open(url, mapper), url.settings(), replicas);
  }

  @Override
  public LockFactory openOver(List<?> clients, Settings settings) {
    if (clients.size() != 1 || !(clients.get(0) instanceof RedissonClient client)) {
      throw new LockConfigurationException(
          "lock-redis takes one RedissonClient, but was given %d clients. For several masters, use lock-redlock."
              .formatted(clients.size()));
    }
    int replicas = replicas(settings.allowOnly("replicas"), !client.getConfig().isSingleConfig());
    Topology topology = RedissonTopology.of(client, () -> {});
    return start("redis://" + topology.addresses(), topology, settings, replicas);
  }

  private static int replicas(Settings settings, boolean replicated) {
    String text = settings.option("replicas").orElse(replicated ? "1" : "0").strip();
    if (!text.matches("[0-9]{1,3}")) {
      throw new LockConfigurationException(
          "The option 'replicas' is '" + text + "', but needs a whole number, such as 0 or 1.");
    }
    return Integer.parseInt(text);
  }

  private static LockFactory start(
      String description, Topology topology, Settings settings, int replicas) {
    AutoCloseable opened = topology;
    try {
      RedisStore store =
          new RedisStore(description, topology, new Tuning(settings, replicas, false, facts -> {}));
      opened = store;
      Startup.requireAnswers(description, store.connect(), 1);
      return Engine.start(store, settings);
    } catch (RuntimeException e) {
      throw Startup.closing(opened, e);
    }
  }
}
