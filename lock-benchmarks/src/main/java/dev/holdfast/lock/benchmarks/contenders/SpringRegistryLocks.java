package dev.holdfast.lock.benchmarks.contenders;

import dev.holdfast.lock.spi.LockUrl;
import io.lettuce.core.RedisURI;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;

/** Spring Integration's registry over Lettuce, which is Spring Boot's default client. */
final class SpringRegistryLocks implements Client {
  private final LettuceConnectionFactory connections;
  private final RedisLockRegistry registry;

  private SpringRegistryLocks(String text, RedisLockType type) {
    LockUrl url = LockUrl.parse(text);
    RedisURI address = RedisURI.create("redis://" + url.addresses(6379).get(0));
    var server = new RedisStandaloneConfiguration(address.getHost(), address.getPort());
    server.setDatabase(RedissonLocks.database(url));
    url.user().ifPresent(server::setUsername);
    url.password().ifPresent(server::setPassword);
    var client = LettuceClientConfiguration.builder();
    if (url.scheme().equals("rediss")) {
      client.useSsl();
    }
    connections = new LettuceConnectionFactory(server, client.build());
    connections.start();
    registry = new RedisLockRegistry(connections, NAMESPACE + "spring");
    registry.setRedisLockType(type);
  }

  static Client spinning(String url) {
    return new SpringRegistryLocks(url, RedisLockType.SPIN_LOCK);
  }

  static Client subscribing(String url) {
    return new SpringRegistryLocks(url, RedisLockType.PUB_SUB_LOCK);
  }

  @Override
  public Cycle cycle(Operation operation) {
    return Cycles.ofJdk(operation, registry::obtain);
  }

  @Override
  public void close() {
    registry.destroy();
    connections.destroy();
  }
}
