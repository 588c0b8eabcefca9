package dev.holdfast.lock.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.Network;
import dev.holdfast.lock.testkit.RedisDeployment;
import dev.holdfast.lock.testkit.RedisNode;
import dev.holdfast.lock.testkit.contract.DistributedLockContract;
import dev.holdfast.lock.testkit.contract.Route;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.NatMapper;
import org.redisson.misc.RedisURI;

/**
 * The contract on servers that tell a client of each other. Only an application's own client can be
 * kept behind proxies there, so the tests of network faults also cover that way of opening.
 */
abstract class ReplicatedContract extends DistributedLockContract {
  private final RedisDeployment redis;
  private final List<RedissonClient> clients = new CopyOnWriteArrayList<>();

  ReplicatedContract(Layout layout) {
    redis = layout.shared();
  }

  @AfterEach
  void closeClients() {
    clients.forEach(client -> client.shutdown(0, 1, SECONDS));
  }

  @Override
  protected String url() {
    return redis.url();
  }

  @Override
  protected Set<Capability> capabilities() {
    return EnumSet.allOf(Capability.class);
  }

  @Override
  protected List<String> leftovers(String namespace) {
    return redis.keysAndChannels(namespace).stream()
        .filter(key -> !key.endsWith("counter"))
        .toList();
  }

  @Override
  protected Route route() {
    Map<Integer, FaultProxy> proxies =
        Stream.concat(redis.nodes().stream(), redis.seeds().stream())
            .map(RedisNode::port)
            .distinct()
            .collect(Collectors.toMap(port -> port, FaultProxy::to));
    NatMapper behindProxies =
        uri ->
            proxies.containsKey(uri.getPort())
                ? new RedisURI(uri.getScheme(), uri.getHost(), proxies.get(uri.getPort()).port())
                : uri;
    return new Route(
        Network.of(List.copyOf(proxies.values())),
        options -> {
          RedissonClient client =
              Redisson.create(
                  Layout.clientConfig(redis, behindProxies).setLazyInitialization(true));
          clients.add(client);
          return RedisLocks.over(client, options);
        });
  }
}
