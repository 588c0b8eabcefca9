/** Locks on one Redis or Valkey: standalone, Sentinel or Cluster. */
@SuppressWarnings({"module", "requires-transitive-automatic"})
module dev.holdfast.lock.redis {
  requires transitive dev.holdfast.lock;
  requires transitive redisson;
  requires dev.holdfast.lock.core;
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.common;
  requires io.netty.handler;
  requires io.netty.resolver;
  requires io.netty.resolver.dns;
  requires io.netty.transport;
  requires org.slf4j;
  requires static org.jspecify;

  exports dev.holdfast.lock.redis;
  exports dev.holdfast.lock.redis.wire to
      dev.holdfast.lock.redlock;

  provides dev.holdfast.lock.spi.LockProvider with
      dev.holdfast.lock.redis.RedisProvider;
}
