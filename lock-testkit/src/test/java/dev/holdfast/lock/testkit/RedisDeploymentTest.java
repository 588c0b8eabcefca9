package dev.holdfast.lock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class RedisDeploymentTest {
  private static final RedisSetup EVERYTHING =
      RedisSetup.PLAIN.withTls(LoopbackCertificate.generate()).withPassword("a b").withProxies();

  @Test
  void sentinelsFailOverWithTheData() {
    try (RedisSentinels redis = RedisSentinels.start(1, EVERYTHING)) {
      RedisNode old = redis.master();
      try (RespConnection writer = old.connect(UTF_8)) {
        writer.call("SET", "k", "v");
        assertThat(writer.call("WAIT", "1", "0")).isEqualTo(1L);
      }
      assertThat(old.proxy().connections()).isPositive();

      assertThat(redis.failOver()).isNotEqualTo(old);
      assertThat(redis.master().call("GET", "k")).isEqualTo("v");
    }
  }

  @Test
  void clusterMovesASlotAndFailsOverWithTheData() {
    try (RedisCluster redis = RedisCluster.start(1, EVERYTHING)) {
      RedisNode first = redis.masterOf("🔒");
      first.call("SET", "🔒", "v");
      assertThat(first.proxy().connections()).isPositive();

      RedisNode second = redis.failOver(first);
      redis.awaitHealthy();
      redis.beginMigration("🔒").finish();
      assertThat(redis.masterOf("🔒")).isNotIn(first, second);
      assertThat(redis.masterOf("🔒").call("GET", "🔒")).isEqualTo("v");
    }
  }
}
