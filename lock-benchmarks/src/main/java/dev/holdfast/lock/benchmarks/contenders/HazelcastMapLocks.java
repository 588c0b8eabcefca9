package dev.holdfast.lock.benchmarks.contenders;

import static dev.holdfast.lock.benchmarks.contenders.Operation.LEASE_SECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import dev.holdfast.lock.spi.LockUrl;
import dev.holdfast.lock.testkit.hazelcast.HazelcastCluster;

/** The key locks of an {@code IMap}, through a Hazelcast client. */
final class HazelcastMapLocks implements Client {
  private final HazelcastInstance client;
  private final IMap<String, Object> map;

  HazelcastMapLocks(String text) {
    LockUrl url = LockUrl.parse(text);
    ClientConfig config = HazelcastCluster.clientConfig(url.addresses(5701));
    url.settings().option("cluster").ifPresent(config::setClusterName);
    client = HazelcastClient.newHazelcastClient(config);
    map = client.getMap(NAMESPACE + "imap");
  }

  @Override
  public Cycle cycle(Operation operation) {
    return switch (operation) {
      case LOCK -> Cycles.<String>of(name -> name, map::lock, map::unlock);
      case FIXED_LEASE ->
          Cycles.<String>of(
              name -> name, name -> map.lock(name, LEASE_SECONDS, SECONDS), map::unlock);
      case IS_LOCKED -> Cycles.seeingHeld(map::isLocked);
      case BUSY -> Cycles.seeingHeld(name -> !map.tryLock(name));
      default -> throw Cycles.unsupported(operation);
    };
  }

  @Override
  public void close() {
    client.shutdown();
  }
}
