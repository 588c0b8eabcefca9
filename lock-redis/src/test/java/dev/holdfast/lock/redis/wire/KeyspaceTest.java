package dev.holdfast.lock.redis.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.RespConnection;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class KeyspaceTest {
  private static final List<String> PIECES = List.of("{", "}", "{}", "a", "7", ":", "é", "🔒");

  @AutoClose private static final RedisServer server = RedisServer.start("cluster-enabled yes");

  private static String randomText(Random random, int most) {
    return random
        .ints(random.nextInt(most + 1), 0, PIECES.size())
        .mapToObj(PIECES::get)
        .collect(Collectors.joining());
  }

  @Test
  void everyKeyOfANameIsInTheSlotThatTheServerGivesItsLock() {
    Random random = new Random(16_384);
    int accepted = 0;
    try (RespConnection redis = new RespConnection(server.port(), ISO_8859_1)) {
      for (int i = 0; i < 1_500; i++) {
        String namespace = randomText(random, 4);
        String name = randomText(random, 6) + PIECES.get(i % PIECES.size());
        Keyspace keys;
        try {
          keys = new Keyspace(namespace, true);
        } catch (LockConfigurationException refused) {
          assertThat(namespace).contains("{").doesNotMatch("[^{]*\\{[^}]+}.*");
          continue;
        }
        accepted++;
        int slot = keys.slotOfLock(name);
        for (byte[] key :
            List.of(
                keys.lock(name),
                keys.queue(name, slot),
                keys.marker(name, slot),
                keys.counter(slot))) {
          assertThat(redis.call("CLUSTER", "KEYSLOT", new String(key, ISO_8859_1)))
              .as("%s in %s", name, namespace)
              .isEqualTo((long) slot);
        }
      }
    }
    assertThat(accepted).isGreaterThan(500);
  }
}
