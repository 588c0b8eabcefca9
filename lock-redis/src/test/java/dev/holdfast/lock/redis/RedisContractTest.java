package dev.holdfast.lock.redis;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.contract.DistributedLockContract;
import dev.holdfast.lock.testkit.contract.Route;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;

class RedisContractTest extends DistributedLockContract {
  @AutoClose private static final RedisServer server = RedisServer.start();

  @Override
  protected String url() {
    return server.url();
  }

  @Override
  protected Set<Capability> capabilities() {
    return EnumSet.allOf(Capability.class);
  }

  @Override
  protected Route route() {
    FaultProxy proxy = FaultProxy.to(server.port());
    return Route.of("redis://" + proxy.address(), List.of(proxy));
  }

  @Override
  protected List<String> leftovers(String namespace) {
    return server.keysAndChannels(namespace).stream()
        .filter(key -> !key.endsWith("counter"))
        .toList();
  }
}
