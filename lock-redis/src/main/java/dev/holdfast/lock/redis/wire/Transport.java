package dev.holdfast.lock.redis.wire;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.spi.LockUrl;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.resolver.AddressResolverGroup;
import io.netty.resolver.dns.DnsServerAddressStreamProviders;
import io.netty.util.HashedWheelTimer;
import io.netty.util.Timer;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import org.redisson.client.RedisClientConfig;
import org.redisson.connection.SequentialDnsAddressResolverFactory;

/** The two threads behind a factory that was opened from a URL, however many servers it has. */
public final class Transport implements AutoCloseable {
  private final EventLoopGroup group;

  private final Timer timer =
      new HashedWheelTimer(new DefaultThreadFactory("holdfast-redis-timer", true));
  private final AddressResolverGroup<InetSocketAddress> resolvers =
      new SequentialDnsAddressResolverFactory()
          .create(
              NioDatagramChannel.class,
              NioSocketChannel.class,
              DnsServerAddressStreamProviders.platformDefault());

  private Transport(boolean isShared) {
    this.group =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("holdfast-redis", true), NioIoHandler.newFactory()) {
          @Override
          protected IoEventLoop newChild(Executor threads, IoHandlerFactory io, Object... more) {
            return isShared ? new SharedLoop(this, threads, io) : super.newChild(threads, io, more);
          }
        };
  }

  /** Starts one whose event loop waiting callers can run. */
  public static Transport shared() {
    return new Transport(true);
  }

  /** Starts one for a Redisson client, whose own work must stay off callers' threads. */
  public static Transport unshared() {
    return new Transport(false);
  }

  /** Returns the one event loop, as a group. */
  public EventLoopGroup group() {
    return group;
  }

  /** Describes the server at {@code host:port}, with the URL's credentials and database. */
  public SingleServer server(LockUrl url, String address, boolean tls, Runnable onClose) {
    int timeout = (int) url.settings().timeout().toMillis();
    RedisClientConfig config =
        new RedisClientConfig()
            .setAddress((tls ? "rediss://" : "redis://") + address)
            .setUsername(url.user().orElse(null))
            .setPassword(url.password().orElse(null))
            .setDatabase(database(url))
            .setConnectTimeout(timeout)
            .setCommandTimeout(timeout)
            .setKeepAlive(true)
            .setTcpNoDelay(true)
            .setGroup(group)
            .setExecutor(group)
            .setTimer(timer)
            .setNettyHook(new ChannelGuards())
            .setResolverGroup(resolvers);
    return new SingleServer(config, group.next(), onClose);
  }

  /** Reads the database number from a URL's path. */
  public static int database(LockUrl url) {
    if (!url.path().matches("[0-9]{0,5}")) {
      throw new LockConfigurationException(
          "The path of a Redis URL is a database number, as in redis://localhost:6379/0.");
    }
    return url.path().isEmpty() ? 0 : Integer.parseInt(url.path());
  }

  @Override
  public void close() {
    resolvers.close();
    group.shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly(2, SECONDS);
    timer.stop();
  }
}
