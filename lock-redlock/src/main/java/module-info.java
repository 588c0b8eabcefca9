/** RedLock across independent Redis masters. */
module dev.holdfast.lock.redlock {
  requires transitive dev.holdfast.lock.redis;
  requires dev.holdfast.lock.core;
  requires io.netty.transport;
  requires org.slf4j;
  requires static org.jspecify;

  exports dev.holdfast.lock.redlock;

  provides dev.holdfast.lock.spi.LockProvider with
      dev.holdfast.lock.redlock.RedLockProvider;
}
