/** Locks within one JVM. */
module dev.holdfast.lock.local {
  requires transitive dev.holdfast.lock;
  requires dev.holdfast.lock.core;
  requires static org.jspecify;

  provides dev.holdfast.lock.spi.LockProvider with
      dev.holdfast.lock.local.LocalProvider;
}
