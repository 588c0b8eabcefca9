package dev.holdfast.lock.redis.wire;

import dev.holdfast.lock.LockConfigurationException;
import io.netty.channel.EventLoop;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.redisson.Redisson;
import org.redisson.api.NodeType;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisClientConfig;
import org.redisson.config.Config;
import org.redisson.connection.ConnectionManager;
import org.redisson.connection.MasterSlaveEntry;
import org.redisson.connection.ServiceManager;
import org.redisson.misc.RedisURI;

/** The masters that a {@link RedissonClient} tracks, reached with its credentials and TLS. */
public final class RedissonTopology implements Topology {
  private final ConnectionManager manager;
  private final EventLoop loop;
  private final boolean cluster;
  private final Runnable onClose;

  private RedissonTopology(ConnectionManager manager, Runnable onClose) {
    this.manager = manager;
    this.loop = manager.getServiceManager().getGroup().next();
    this.cluster = manager.getServiceManager().getCfg().isClusterConfig();
    this.onClose = onClose;
    // A lazy client connects at its first use, which must not be on the event loop.
    try {
      manager.getEntrySet();
    } catch (RuntimeException e) {
      throw Startup.failed(
          "the RedissonClient",
          List.of(RedisErrors.explain(seeds(manager.getServiceManager().getCfg()), e)));
    }
  }

  /** Follows a client. One for a single server need not be connected. */
  public static Topology of(RedissonClient client, Runnable onClose) {
    if (!(client instanceof Redisson redisson) || client.isShuttingDown()) {
      throw new LockConfigurationException(
          "Locks need an open client from Redisson.create, but this is a closed or wrapped one: "
              + client.getClass().getName());
    }
    ConnectionManager manager = redisson.getCommandExecutor().getConnectionManager();
    ServiceManager services = manager.getServiceManager();
    if (!services.getCfg().isSingleConfig()) {
      return new RedissonTopology(manager, onClose);
    }
    RedisURI address = new RedisURI(services.getConfig().getMasterAddress());
    return new SingleServer(configFor(manager, address), services.getGroup().next(), onClose);
  }

  private static String seeds(Config config) {
    List<String> uris =
        config.isClusterConfig()
            ? config.useClusterServers().getNodeAddresses()
            : config.isSentinelConfig()
                ? config.useSentinelServers().getSentinelAddresses()
                : List.of();
    return uris.isEmpty()
        ? "its server"
        : String.join(
            ",",
            uris.stream()
                .map(RedisURI::new)
                .map(uri -> uri.getHost() + ":" + uri.getPort())
                .toList());
  }

  private static RedisClientConfig configFor(ConnectionManager manager, RedisURI address) {
    return manager.createClient(NodeType.MASTER, address, null).getConfig();
  }

  @Override
  public EventLoop loop() {
    return loop;
  }

  @Override
  public boolean isCluster() {
    return cluster;
  }

  @Override
  public boolean isSharded() {
    return cluster && manager.getSubscribeService().isShardingSupported();
  }

  @Override
  public @Nullable RedisClientConfig masterOf(int slot) {
    MasterSlaveEntry entry = manager.getEntry(slot);
    // Redisson knows no owner for a moment after a slot has moved. Any master will redirect.
    return entry != null
        ? entry.getClient().getConfig()
        : masters().stream().findAny().orElse(null);
  }

  @Override
  public List<RedisClientConfig> masters() {
    return manager.getEntrySet().stream().map(entry -> entry.getClient().getConfig()).toList();
  }

  @Override
  public RedisClientConfig masterAt(RedisURI address) {
    if (!cluster) {
      throw RedisErrors.notACluster();
    }
    String port = Integer.toString(address.getPort());
    RedisURI mapped =
        manager.getServiceManager().toURI(address.getScheme(), address.getHost(), port);
    // Nodes that announce bare IP addresses share the name in their certificate.
    String certifiedName =
        masters().stream().findAny().map(RedisClientConfig::getSslHostname).orElse(null);
    return configFor(manager, mapped).setSslHostname(address.isIP() ? certifiedName : null);
  }

  @Override
  public void close() {
    onClose.run();
  }
}
