package dev.holdfast.lock.hazelcast;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.contract.DistributedLockContract;
import dev.holdfast.lock.testkit.contract.Route;
import dev.holdfast.lock.testkit.hazelcast.HazelcastCluster;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;

class HazelcastContractTest extends DistributedLockContract {
  @AutoClose private static final HazelcastCluster cluster = HazelcastCluster.startForProxy();

  @Override
  protected String url() {
    return cluster.url();
  }

  @Override
  protected Set<Capability> capabilities() {
    return Set.of(Capability.READ_WRITE, Capability.SEMAPHORE);
  }

  @Override
  protected Route route() {
    FaultProxy proxy = FaultProxy.to(cluster.port(0));
    return Route.of("hazelcast://" + proxy.address(), List.of(proxy));
  }

  @Override
  protected List<String> leftovers(String namespace) {
    return cluster.member(0).getMap(LockMap.NAME).keySet().stream()
        .map(Object::toString)
        .filter(key -> key.contains(namespace))
        .toList();
  }

  @Override
  protected Duration expiryLag() {
    return Duration.ofMillis(1_100);
  }
}
