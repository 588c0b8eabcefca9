package dev.holdfast.lock.zookeeper;

import static dev.holdfast.lock.zookeeper.Servers.SHARED;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.contract.DistributedLockContract;
import dev.holdfast.lock.testkit.contract.Route;
import dev.holdfast.lock.testkit.zookeeper.ZooKeeperEnsemble;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

class ZooKeeperContractTest extends DistributedLockContract {
  @Override
  protected String url() {
    return SHARED.url();
  }

  @Override
  protected Set<Capability> capabilities() {
    return EnumSet.allOf(Capability.class);
  }

  @Override
  protected List<String> leftovers(String namespace) {
    String root = new Layout("", namespace).root();
    Stream<String> watched =
        SHARED.command(0, "wchp").lines().filter(path -> path.startsWith(root));
    return Stream.concat(Servers.nodesBelow(root).stream(), watched)
        .filter(node -> !node.endsWith("/" + Layout.MARKERS))
        .toList();
  }

  @Override
  protected Duration expiryLag() {
    return ZooKeeperEnsemble.USUAL_TICK;
  }

  @Override
  protected Route route() {
    FaultProxy proxy = FaultProxy.to(SHARED.port(0));
    return Route.of("zookeeper://" + proxy.address(), List.of(proxy));
  }
}
