package dev.holdfast.lock.redis.wire;

import dev.holdfast.lock.core.spi.Pump;
import io.netty.channel.EventLoop;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisClientConfig;
import org.redisson.misc.RedisURI;

/** Where a deployment's masters are now. Only {@link #close} may block. */
public interface Topology extends AutoCloseable {
  /** Returns the event loop on which all I/O with this deployment runs. */
  EventLoop loop();

  /** Returns the way for callers to run the loop, which they may where nobody else uses it. */
  default Pump pump() {
    return Pump.NONE;
  }

  /** Says whether keys are spread over slots. */
  default boolean isCluster() {
    return false;
  }

  /** Says whether Redisson's lock channels are sharded here. */
  default boolean isSharded() {
    return false;
  }

  /** Returns how to reach the master of a slot, or null while it has none. */
  @Nullable RedisClientConfig masterOf(int slot);

  /** Returns how to reach every master. */
  List<RedisClientConfig> masters();

  /** Returns how to reach a master that a redirect named. */
  default RedisClientConfig masterAt(RedisURI address) {
    throw RedisErrors.notACluster();
  }

  /** Returns the masters' addresses, with no credentials. */
  default String addresses() {
    return masters().stream()
        .map(master -> master.getAddress().getHost() + ":" + master.getAddress().getPort())
        .collect(Collectors.joining(","));
  }

  @Override
  void close();
}
