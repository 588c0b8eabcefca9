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
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.BaseMasterSlaveServersConfig;
import org.redisson.config.Config;
import org.redisson.config.ConstantDelay;
import org.redisson.config.NatMapper;
import org.redisson.config.ReadMode;
import org.redisson.config.ShardedSubscriptionMode;

/** Builds the client that a URL describes, with as few threads and connections as it can have. */
final class UrlTopologies {
  private static final int SCAN_MILLIS = 500;

  private UrlTopologies() {}

  static Topology open(LockUrl url, NatMapper mapper) {
    boolean tls = url.scheme().startsWith("rediss");
    if (tls) {
      loadTls();
    }
    if (url.scheme().endsWith("-sentinel")) {
      return tracked(url, sentinel(url, tls, mapper));
    }
    url.settings().allowOnly("replicas");
    return url.scheme().endsWith("-cluster")
        ? tracked(url, cluster(url, tls, mapper))
        : single(url, tls);
  }

  /**
   * A JVM's first use of TLS takes seconds on a small machine. Writing a first message here, to
   * nobody, keeps that from counting against the server's timeout.
   */
  private static void loadTls() {
    try {
      SSLEngine engine =
          SslContextBuilder.forClient()
              .sslProvider(SslProvider.JDK)
              .build()
              .newEngine(ByteBufAllocator.DEFAULT);
      engine.wrap(
          ByteBuffer.allocate(0), ByteBuffer.allocate(engine.getSession().getPacketBufferSize()));
    } catch (SSLException e) {
      throw new LockConfigurationException(
          "TLS cannot be set up in this JVM: " + e.getMessage(), e);
    }
  }

  private static Topology single(LockUrl url, boolean tls) {
    List<String> addresses = url.addresses(6379);
    if (addresses.size() > 1) {
      throw new LockConfigurationException(
          url.scheme()
              + ":// takes one address. For several, use redis-sentinel://, redis-cluster:// or redlock://.");
    }
    Transport transport = Transport.shared();
    try {
      return transport.server(url, addresses.get(0), tls, transport::close);
    } catch (RuntimeException e) {
      throw Startup.closing(transport, e);
    }
  }

  private static Config sentinel(LockUrl url, boolean tls, NatMapper mapper) {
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
    Optional<String> sentinelPassword = settings.option("sentinelPassword");
    Config config = withCredentials(url);
    if (sentinelPassword.isPresent() && url.password().isEmpty()) {
      // Redisson logs in to Sentinels only if it does so to masters. An open one takes any word.
      config.setUsername("default").setPassword("none");
    }
    trim(config.useSentinelServers(), settings)
        .addSentinelAddress(uris(url, 26379, tls))
        .setMasterName(master)
        .setDatabase(Transport.database(url))
        .setSentinelUsername(
            settings
                .option("sentinelUser")
                .or(() -> url.user().filter(user -> sentinelPassword.isEmpty()))
                .orElse(null))
        .setSentinelPassword(sentinelPassword.orElse(null))
        .setCheckSentinelsList(false)
        .setNatMapper(mapper)
        .setScanInterval(SCAN_MILLIS);
    return config;
  }

  private static Config cluster(LockUrl url, boolean tls, NatMapper mapper) {
    if (Transport.database(url) != 0) {
      throw new LockConfigurationException("A Redis Cluster has only database 0.");
    }
    Config config = withCredentials(url);
    trim(config.useClusterServers(), url.settings())
        .addNodeAddress(uris(url, 6379, tls))
        .setCheckSlotsCoverage(false)
        .setShardedSubscriptionMode(ShardedSubscriptionMode.ON)
        .setNatMapper(mapper)
        .setScanInterval(SCAN_MILLIS);
    return config;
  }

  private static Config withCredentials(LockUrl url) {
    return new Config()
        .setUsername(url.user().orElse(null))
        .setPassword(url.password().orElse(null));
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
    Transport transport = Transport.unshared();
    HandshakeWatch handshakes = new HandshakeWatch();
    config
        .setNettyHook(handshakes)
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
      Throwable cause = handshakes.failure().orElse(e);
      throw Startup.closing(
          transport,
          Startup.failed(url.toString(), List.of(RedisErrors.explain("the server", cause))));
    }
  }
}
