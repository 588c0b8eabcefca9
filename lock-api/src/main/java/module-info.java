/** The lock API, and finding a backend. */
module dev.holdfast.lock {
  requires static org.jspecify;

  exports dev.holdfast.lock;
  exports dev.holdfast.lock.spi;

  uses dev.holdfast.lock.spi.LockProvider;

  provides dev.holdfast.lock.LockFactory with
      dev.holdfast.lock.internal.LoadedLockFactory;
}
