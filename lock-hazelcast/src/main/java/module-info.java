/** Locks on Hazelcast, community edition. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module dev.holdfast.lock.hazelcast {
  requires transitive com.hazelcast.core;
  requires transitive dev.holdfast.lock;
  requires dev.holdfast.lock.core;
  requires org.slf4j;
  requires static org.jspecify;

  // Hazelcast's jar is an automatic module, which cannot say what it needs.
  requires java.logging;
  requires java.management;
  requires java.naming;
  requires java.sql;
  requires jdk.unsupported;

  exports dev.holdfast.lock.hazelcast;

  provides dev.holdfast.lock.spi.LockProvider with
      dev.holdfast.lock.hazelcast.HazelcastProvider;
}
