/** The engine behind every backend, and the SPI that a store implements. */
module dev.holdfast.lock.core {
  requires transitive dev.holdfast.lock;
  requires org.slf4j;
  requires static org.jspecify;

  exports dev.holdfast.lock.core;
  exports dev.holdfast.lock.core.spi;
}
