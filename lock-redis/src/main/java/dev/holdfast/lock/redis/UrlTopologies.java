package dev.holdfast.lock.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.redis.wire.RedisErrors;
import dev.holdfast.lock.redis.wire.RedissonTopology;
import dev.holdfast.lock.redis.wire.Startup;
import dev.holdfast.lock.redis.wire.Topology;
import dev.holdfast.lock.redis.wire.Transport;
import dev.holdfast.lock.spi.LockUrl;
import dev.holdfast.lock.spi.Settings;
import java.time.Duration;
import java.util.List;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.BaseMasterSlaveServersConfig;
import org.redisson.config.Config;
import org.redisson.config.ConstantDelay;
import org.redisson.config.ReadMode;

/** Builds the client that a URL describes, with as few threads and connections as it can have. */
final class UrlTopologies {
  private static final int SCAN_MILLIS = 500;

  private UrlTopologies() {}

  static Topology open(LockUrl url) {
    boolean tls = url.scheme().startsWith("rediss");
    if (url.scheme().endsWith("-sentinel")) {
      return tracked(url, sentinel(url, tls));
    }
    url.settings().allowOnly("replicas");
    return url.scheme().endsWith("-cluster") ? tracked(url, cluster(url, tls)) : single(url, tls);
  }

  private static Topology single(LockUrl url, boolean tls) {
    List<String> addresses = url.addresses(6379);
    if (addresses.size() > 1) {
      throw new LockConfigurationException(
          url.scheme()
              + ":// takes one address. For several, use redis-sentinel://, redis-cluster:// or redlock://.");
    }
    Transport transport = new Transport();
    try {
      return transport.server(url, addresses.get(0), tls, transport::close);
    } catch (RuntimeException e) {
      throw Startup.closing(transport, e);
    }
  }

  private static Config sentinel(LockUrl url, boolean tls) {
    Settings settings =
        url.settings().allowOnly("replicas", "master", "sentinelUser", "sentinelPassword");
    String master =
        settings
            .option("master")
            .filter(name -> !name.isBlank())
            .orElseThrow(
                () ->
                    new LockConfigurationException(
                        "A Sentinel URL needs the option 'master', as in redis-sentinel://host:26379?master=mymaster."));
    Config config = new Config();
    trim(config.useSentinelServers(), settings)
        .addSentinelAddress(uris(url, 26379, tls))
        .setMasterName(master)
        .setDatabase(Transport.database(url))
        .setSentinelUsername(settings.option("sentinelUser").orElse(null))
        .setSentinelPassword(settings.option("sentinelPassword").orElse(null))
        .setCheckSentinelsList(false)
        .setScanInterval(SCAN_MILLIS);
    return config;
  }

  private static Config cluster(LockUrl url, boolean tls) {
    if (Transport.database(url) != 0) {
      throw new LockConfigurationException("A Redis Cluster has only database 0.");
    }
    Config config = new Config();
    trim(config.useClusterServers(), url.settings())
        .addNodeAddress(uris(url, 6379, tls))
        .setCheckSlotsCoverage(false)
        .setScanInterval(SCAN_MILLIS);
    return config;
  }

  private static String[] uris(LockUrl url, int usualPort, boolean tls) {
    return url.addresses(usualPort).stream()
        .map(address -> (tls ? "rediss://" : "redis://") + address)
        .toArray(String[]::new);
  }

  /** Redisson only tracks the masters here, so its pools stay all but empty. */
  private static <C extends BaseMasterSlaveServersConfig<C>> C trim(C servers, Settings settings) {
    int timeout = (int) settings.timeout().toMillis();
    return servers
        .setConnectTimeout(timeout)
        .setTimeout(timeout)
        .setRetryAttempts(0)
        .setReconnectionDelay(new ConstantDelay(Duration.ofMillis(SCAN_MILLIS)))
        .setReadMode(ReadMode.MASTER)
        .setMasterConnectionMinimumIdleSize(1)
        .setMasterConnectionPoolSize(2)
        .setSlaveConnectionMinimumIdleSize(0)
        .setSubscriptionConnectionMinimumIdleSize(0);
  }

  private static Topology tracked(LockUrl url, Config config) {
    Transport transport = new Transport();
    config
        .setUsername(url.user().orElse(null))
        .setPassword(url.password().orElse(null))
        .setCodec(StringCodec.INSTANCE)
        .setEventLoopGroup(transport.group())
        .setThreads(1);
    try {
      RedissonClient client = Redisson.create(config);
      return RedissonTopology.of(
          client,
          () -> {
            client.shutdown(0, url.settings().timeout().toMillis(), MILLISECONDS);
            transport.close();
          });
    } catch (RuntimeException e) {
      throw Startup.closing(transport, RedisErrors.explain(url.toString(), e));
    }
  }
}
