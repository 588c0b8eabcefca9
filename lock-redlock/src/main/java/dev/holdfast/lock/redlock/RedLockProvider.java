package dev.holdfast.lock.redlock;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.core.Engine;
import dev.holdfast.lock.redis.wire.RedissonTopology;
import dev.holdfast.lock.redis.wire.Startup;
import dev.holdfast.lock.redis.wire.Topology;
import dev.holdfast.lock.redis.wire.Transport;
import dev.holdfast.lock.spi.LockProvider;
import dev.holdfast.lock.spi.LockUrl;
import dev.holdfast.lock.spi.Settings;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import org.redisson.api.RedissonClient;

/** Opens {@code redlock://} URLs. Found by {@link ServiceLoader}; applications do not call it. */
public final class RedLockProvider implements LockProvider {
  @Override
  public String name() {
    return "lock-redlock";
  }

  @Override
  public Set<String> schemes() {
    return Set.of("redlock");
  }

  @Override
  public Set<String> builtOn() {
    return Set.of("lock-redis");
  }

  @Override
  public Optional<String> usualUrl() {
    return Optional.empty();
  }

  @Override
  public Optional<Class<?>> clientType() {
    return Optional.of(RedissonClient.class);
  }

  @Override
  public LockFactory open(LockUrl url) {
    Settings settings = check(url.settings());
    List<String> addresses = url.addresses(6379);
    requireDistinct(addresses);
    Transport transport = new Transport();
    try {
      List<Topology> servers =
          addresses.stream()
              .<Topology>map(address -> transport.server(url, address, false, () -> {}))
              .toList();
      return start(new Masters(servers, settings, transport::close), settings);
    } catch (RuntimeException e) {
      throw Startup.closing(transport, e);
    }
  }

  @Override
  public LockFactory openOver(List<?> clients, Settings options) {
    Settings settings = check(options);
    List<Topology> servers = new ArrayList<>();
    for (Object each : clients) {
      if (!(each instanceof RedissonClient client) || !client.getConfig().isSingleConfig()) {
        throw new LockConfigurationException(
            "RedLock takes a single-server RedissonClient for each master: a failover would forget locks without a restart to show for it.");
      }
      servers.add(RedissonTopology.of(client, () -> {}));
    }
    requireDistinct(servers.stream().map(Topology::addresses).toList());
    return start(new Masters(servers, settings, () -> {}), settings);
  }

  private static Settings check(Settings settings) {
    return settings.allowOnly().withDefault("lease", "10s");
  }

  private static void requireDistinct(List<String> addresses) {
    if (addresses.size() < 3) {
      throw new LockConfigurationException(
          "RedLock needs at least three masters, but was given %d. For one server, use lock-redis."
              .formatted(addresses.size()));
    }
    Set<String> seen = new HashSet<>();
    for (String address : addresses) {
      if (!seen.add(address.toLowerCase(Locale.ROOT))) {
        throw Masters.listedTwice(address, address);
      }
    }
  }

  private static LockFactory start(Masters masters, Settings settings) {
    try {
      masters.connect();
      return Engine.start(new RedLockStore(masters), settings);
    } catch (RuntimeException e) {
      throw Startup.closing(masters, e);
    }
  }
}
