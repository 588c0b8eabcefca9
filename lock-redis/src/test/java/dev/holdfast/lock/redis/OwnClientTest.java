package dev.holdfast.lock.redis;

import static dev.holdfast.lock.testkit.Polling.eventually;
import static java.time.Duration.ZERO;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.testkit.FreePorts;
import dev.holdfast.lock.testkit.RedisCluster;
import dev.holdfast.lock.testkit.RedisSetup;
import dev.holdfast.lock.testkit.RedisStandalone;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.config.Protocol;

class OwnClientTest extends Fixture {
  private LockFactory over(RedissonClient client, String options) {
    return closing(RedisLocks.over(client, "timeout=10s&namespace=" + namespace + options));
  }

  @ParameterizedTest
  @EnumSource
  void sharesLocksWithAUrlAndIsLeftOpen(Layout layout) throws Exception {
    RedissonClient client = redisson(layout.shared());
    LockFactory locks = over(client, "");
    useEverything(open(layout.shared()), locks);
    locks.close();

    assertThat(client.getAtomicLong(namespace + "count").incrementAndGet()).isOne();
    assertThat(hold(over(client, "").get("n")).isValid()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void worksWithALazyClientThatSpeaksResp3(Layout layout) throws Exception {
    Config config =
        Layout.clientConfig(layout.shared())
            .setProtocol(Protocol.RESP3)
            .setLazyInitialization(true);
    useEverything(open(layout.shared()), over(redisson(config), ""));
  }

  @Test
  void usesTheClientsDatabaseAndClosesItsOwnConnections() throws Exception {
    RedisStandalone redis = closing(RedisStandalone.start(RedisSetup.PLAIN));
    Config config = Layout.clientConfig(redis).setLazyInitialization(true);
    config.useSingleServer().setDatabase(4).setClientName("application");
    LockFactory locks = over(redisson(config), "");
    useEverything(open(redis.url() + "/4"), locks);
    assertThat(redis.masterOf("").text("CLIENT", "LIST")).contains("name=application");

    locks.close();
    eventually(
        () ->
            assertThat(redis.masterOf("").text("CLIENT", "LIST"))
                .doesNotContain("name=application"));
  }

  @Test
  void replicatedClientWaitsForAReplicaUnlessToldNotTo() throws Exception {
    RedissonClient client = redisson(closing(RedisCluster.start(0, RedisSetup.PLAIN)));
    Lock careful = closing(RedisLocks.over(client)).get("n");

    assertThatThrownBy(() -> careful.acquire(ZERO))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("'replicas'");
    assertThat(hold(over(client, "&replicas=0").get("n")).isValid()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void lazyClientWhoseServersAreDownIsUnavailable(Layout layout) {
    String address = FreePorts.HOST + ":" + FreePorts.reserve();
    String uri = "redis://" + address;
    Config config = new Config().setLazyInitialization(true).setNettyThreads(1);
    switch (layout) {
      case STANDALONE -> config.useSingleServer().setAddress(uri);
      case SENTINEL ->
          config
              .useSentinelServers()
              .setMasterName("m")
              .addSentinelAddress(uri)
              .setRetryAttempts(0);
      case CLUSTER -> config.useClusterServers().addNodeAddress(uri).setRetryAttempts(0);
    }

    assertThatThrownBy(() -> over(redisson(config), ""))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining(address);
  }

  @Test
  void badOptionOrClosedClientIsRefused() {
    RedissonClient client = redisson(Layout.STANDALONE.shared());
    assertThatThrownBy(() -> over(client, "&master=m"))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("'master'");
    assertThat(client.isShuttingDown()).isFalse();

    client.shutdown(0, 1, SECONDS);
    assertThatThrownBy(() -> over(client, ""))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("closed");
  }
}
