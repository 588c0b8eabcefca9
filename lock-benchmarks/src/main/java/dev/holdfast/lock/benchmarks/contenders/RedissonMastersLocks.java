package dev.holdfast.lock.benchmarks.contenders;

import dev.holdfast.lock.spi.LockUrl;
import java.util.List;
import java.util.function.Function;
import org.redisson.RedissonMultiLock;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** Redisson's locks across independent masters, with a client for each. */
final class RedissonMastersLocks implements Client {
  private final List<RedissonClient> masters;
  private final Function<RLock[], RLock> combine;

  private RedissonMastersLocks(String text, Function<RLock[], RLock> combine) {
    LockUrl url = LockUrl.parse(text);
    this.masters =
        url.addresses(6379).stream()
            .map(address -> RedissonLocks.connect(url, List.of(address)))
            .toList();
    this.combine = combine;
  }

  @SuppressWarnings("deprecation") // It is still what people run.
  static Client majority(String url) {
    return new RedissonMastersLocks(url, org.redisson.RedissonRedLock::new);
  }

  static Client unanimous(String url) {
    return new RedissonMastersLocks(url, RedissonMultiLock::new);
  }

  @Override
  public Cycle cycle(Operation operation) {
    return RedissonLocks.exclusive(operation, this::lock);
  }

  private RLock lock(String name) {
    return combine.apply(
        masters.stream().map(master -> master.getLock(NAMESPACE + name)).toArray(RLock[]::new));
  }

  @Override
  public void close() {
    masters.forEach(RedissonClient::shutdown);
  }
}
