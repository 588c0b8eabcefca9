package dev.holdfast.lock.redis;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.spi.LockUrl;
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
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.redisson.config.NatMapper;
import org.redisson.misc.RedisURI;

/** The contract on servers that tell a client of each other. */
@Execution(ExecutionMode.CONCURRENT)
abstract class ReplicatedContract extends DistributedLockContract {
  private final RedisDeployment redis;

  ReplicatedContract(Layout layout) {
    redis = layout.shared();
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
    String url =
        Pattern.compile("(?<=:)\\d+")
                .matcher(redis.url())
                .replaceAll(port -> "" + proxies.get(Integer.valueOf(port.group())).port())
            + (redis.url().contains("?") ? "&" : "?");
    return new Route(
        Network.of(List.copyOf(proxies.values())),
        options -> RedisProvider.open(LockUrl.parse(url + options), behindProxies));
  }
}
