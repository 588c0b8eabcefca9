package dev.holdfast.lock.redis;

import static dev.holdfast.lock.testkit.Polling.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.testkit.FreePorts;
import dev.holdfast.lock.testkit.RedisDeployment;
import dev.holdfast.lock.testkit.RedisNode;
import dev.holdfast.lock.testkit.RespConnection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.CannotAcquireLockException;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;

class ForeignKeysTest extends Fixture {
  private final RedisDeployment redis = Layout.STANDALONE.shared();
  private final RedisNode node = redis.masterOf("");
  private final LockFactory locks = open(redis);
  private final String key = namespace + "n";

  @Test
  void setNxAndOurLockExcludeEachOther() throws Exception {
    node.call("SET", key, "theirs", "NX", "PX", "600000");
    assertThat(locks.get("n").tryAcquire(MOMENT)).isEmpty();
    assertThat(locks.get("n").isLocked()).isTrue();
    assertThat(node.call("GET", key)).isEqualTo("theirs");

    Future<Lease> waiter = locks.get("n").acquireAsync(PATIENCE);
    awaitQueues(redis, 1);
    node.call("DEL", key);
    Lease ours = waiter.get();
    assertThat(node.call("SET", key, "theirs", "NX", "PX", "600000")).isNull();
    ours.close();

    assertThat(node.call("SET", key, "theirs", "NX", "PX", "300")).isEqualTo("OK");
    assertThat(hold(locks.get("n")).isValid()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void springIntegrationAndOurLockExcludeEachOther(RedisLockType type) throws Exception {
    LettuceConnectionFactory connections =
        new LettuceConnectionFactory(FreePorts.HOST, node.port());
    connections.start();
    closing(connections::destroy);
    RedisLockRegistry registry = new RedisLockRegistry(connections, namespace.replace(":", ""));
    registry.setRedisLockType(type);
    closing(registry::destroy);
    var theirs = registry.obtain("n");

    assertThat(theirs.tryLock()).isTrue();
    assertThat(locks.get("n").tryAcquire(MOMENT)).isEmpty();
    Future<Lease> waiter = locks.get("n").acquireAsync(PATIENCE);
    theirs.unlock();
    Lease ours = waiter.get();

    // Its script reads the key as a string, so it fails where it would otherwise wait.
    assertThatThrownBy(theirs::tryLock)
        .isInstanceOf(CannotAcquireLockException.class)
        .hasStackTraceContaining("WRONGTYPE");
    ours.close();
    assertThat(theirs.tryLock()).isTrue();
    theirs.unlock();
  }

  @ParameterizedTest
  @CsvSource({
    "SET KEY cached, false",
    "HSET KEY mode write owner 1, false",
    "HSET KEY name Ada, true",
    "RPUSH KEY a, true",
    "SADD KEY a, false",
    "ZADD KEY 1 a, true"
  })
  void otherKeyIsAnErrorForItsNameAloneAndIsNeverChanged(String command, boolean expires)
      throws Exception {
    node.call(command.replace("KEY", key).split(" ", -1));
    if (expires) {
      node.call("PEXPIRE", key, "600000");
    }
    List<?> before = snapshot();

    List<CompletableFuture<Lease>> neighbours =
        names(20).stream().map(name -> locks.get(name).acquireAsync(PATIENCE)).toList();
    for (var lock :
        List.of(locks.get("n"), locks.readWrite("n").readLock(), locks.semaphore("n", 2))) {
      assertThatThrownBy(() -> lock.tryAcquire(PATIENCE))
          .isInstanceOf(LockConfigurationException.class)
          .hasMessageContaining("not a lock");
    }
    neighbours.forEach(lease -> lease.join().close());
    assertThat(locks.holders()).isEmpty();
    locks.close();
    assertThat(snapshot()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"SET KEY theirs PX 600000", "HSET KEY name Ada"})
  void keyThatReplacedOursIsLeftAloneByRenewalAndRelease(String command) throws Exception {
    Lease held = hold(open(redis, "lease=" + SHORT_LEASE).get("n"));
    node.call("DEL", key);
    node.call(command.replace("KEY", key).split(" ", -1));
    List<?> before = snapshot();

    eventually(() -> assertThat(held.isValid()).isFalse());
    assertThatThrownBy(held::close).isInstanceOf(LockLostException.class);
    assertThat(snapshot()).isEqualTo(before);
  }

  private List<?> snapshot() {
    try (RespConnection connection = node.connect(ISO_8859_1)) {
      return List.of(connection.call("DUMP", key), connection.call("PEXPIRETIME", key));
    }
  }
}
