package dev.holdfast.lock.redis.wire;

import dev.holdfast.lock.core.spi.Pump;
import io.netty.channel.EventLoop;
import java.util.List;
import org.redisson.client.RedisClientConfig;

/**
 * One server at a fixed address.
 *
 * @param onClose releases whatever was started for this server alone
 */
public record SingleServer(RedisClientConfig server, EventLoop loop, Runnable onClose)
    implements Topology {
  @Override
  public Pump pump() {
    return loop instanceof Pump pump ? pump : Pump.NONE;
  }

  @Override
  public RedisClientConfig masterOf(int slot) {
    return server;
  }

  @Override
  public List<RedisClientConfig> masters() {
    return List.of(server);
  }

  @Override
  public void close() {
    onClose.run();
  }
}
