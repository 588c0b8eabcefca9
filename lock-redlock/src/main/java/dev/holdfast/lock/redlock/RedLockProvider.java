package dev.holdfast.lock.redlock;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.core.Engine;
import dev.holdfast.lock.core.spi.Store;
import dev.holdfast.lock.redis.wire.RedisErrors;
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
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;
import org.redisson.config.ConstantDelay;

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
    Transport transport = Transport.shared();
    List<RedissonClient> clients = new ArrayList<>();
    Runnable close =
        () -> {
          clients.forEach(client -> client.shutdown(0, 1, SECONDS));
          transport.close();
        };
    List<Topology> servers = new ArrayList<>();
    try {
      for (String address : addresses) {
        servers.add(transport.server(url, address, false, () -> {}));
        if (isMultiLock(settings)) {
          clients.add(Redisson.create(clientConfig(url, address, transport)));
        }
      }
    } catch (RuntimeException e) {
      throw Startup.closing(close::run, RedisErrors.explain(url.toString(), e));
    }
    return start(new Masters(servers, settings, close), clients);
  }

  /** Lazy, so that it starts while its master is down. */
  private static Config clientConfig(LockUrl url, String address, Transport transport) {
    int timeout = (int) url.settings().timeout().toMillis();
    Config config =
        new Config()
            .setUsername(url.user().orElse(null))
            .setPassword(url.password().orElse(null))
            .setCodec(StringCodec.INSTANCE)
            .setEventLoopGroup(transport.group())
            .setThreads(1)
            .setLazyInitialization(true);
    config
        .useSingleServer()
        .setAddress("redis://" + address)
        .setDatabase(Transport.database(url))
        .setConnectTimeout(timeout)
        .setTimeout(timeout)
        .setRetryAttempts(0)
        .setRetryDelay(new ConstantDelay(url.settings().timeout()))
        .setConnectionMinimumIdleSize(1)
        .setConnectionPoolSize(8)
        .setSubscriptionConnectionMinimumIdleSize(0);
    return config;
  }

  @Override
  public LockFactory openOver(List<?> given, Settings options) {
    Settings settings = check(options);
    List<RedissonClient> clients = new ArrayList<>();
    List<Topology> servers = new ArrayList<>();
    for (Object each : given) {
      if (!(each instanceof RedissonClient client) || !client.getConfig().isSingleConfig()) {
        throw new LockConfigurationException(
            "RedLock takes a single-server RedissonClient for each master: a failover would forget locks without a restart to show for it.");
      }
      clients.add(client);
      servers.add(RedissonTopology.of(client, () -> {}));
    }
    requireDistinct(servers.stream().map(Topology::addresses).toList());
    return start(new Masters(servers, settings, () -> {}), clients);
  }

  private static Settings check(Settings settings) {
    String strategy = strategy(settings.allowOnly("strategy"));
    if (!strategy.equals("redlock") && !isMultiLock(settings)) {
      throw new LockConfigurationException(
          "The option 'strategy' is '" + strategy + "', but must be redlock or multilock.");
    }
    return settings.withDefault("lease", "10s");
  }

  private static String strategy(Settings settings) {
    return settings.option("strategy").orElse("redlock").strip().toLowerCase(Locale.ROOT);
  }

  private static boolean isMultiLock(Settings settings) {
    return strategy(settings).equals("multilock");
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

  private static LockFactory start(Masters masters, List<RedissonClient> clients) {
    try {
      masters.connect();
      Store store =
          isMultiLock(masters.settings)
              ? new MultiLockStore(masters, clients)
              : new RedLockStore(masters);
      return Engine.start(store, masters.settings);
    } catch (RuntimeException e) {
      throw Startup.closing(masters, e);
    }
  }
}
