package dev.holdfast.lock.spring.autoconfigure;

import static dev.holdfast.lock.spring.TestApp.LONG;
import static dev.holdfast.lock.spring.TestApp.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.spring.DistributedLock;
import dev.holdfast.lock.spring.TestApp;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.FreePorts;
import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.RespConnection;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetails;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.support.SpringFactoriesLoader;

/** Every case names a server of its own, or is refused before any connection is made. */
class StoreChoiceTest {
  @AutoClose static final RedisServer redis = RedisServer.start();

  final ApplicationContextRunner runner =
      new ApplicationContextRunner()
          .withClassLoader(without("lock-redlock"))
          .withPropertyValues("lock.timeout=20s")
          .withConfiguration(AutoConfigurations.of(LockAutoConfiguration.class));

  static ClassLoader without(String backend) {
    return new ClassLoader(StoreChoiceTest.class.getClassLoader()) {
      @Override
      public URL getResource(String name) {
        return resources(name).findFirst().orElse(null);
      }

      @Override
      public Enumeration<URL> getResources(String name) throws IOException {
        return Collections.enumeration(
            Collections.list(super.getResources(name)).stream()
                .filter(url -> !url.getPath().contains("/" + backend + "/"))
                .toList());
      }
    };
  }

  static void whileHolding(ApplicationContextRunner runner, Runnable check) {
    runner.run(
        context ->
            context
                .getBean(LockFactory.class)
                .get("a")
                .withLock(
                    LONG,
                    lease -> {
                      check.run();
                      return null;
                    }));
  }

  static void refused(ApplicationContextRunner runner, String... words) {
    runner.run(
        context ->
            assertThat(context)
                .getFailure()
                .rootCause()
                .isInstanceOf(LockConfigurationException.class)
                .hasMessageContainingAll(words));
  }

  static RedissonClient client(RedisServer server) {
    Config config = new Config().setThreads(1).setNettyThreads(1);
    config.useSingleServer().setAddress(server.url()).setConnectionMinimumIdleSize(1);
    return Redisson.create(config);
  }

  @Test
  void theUrlWinsAndPropertiesFillInItsOptions() {
    whileHolding(
        runner.withPropertyValues(
            "lock.url=" + redis.url() + "?lease=90s",
            "lock.lease=1s",
            "lock.namespace=shop:",
            "spring.redis.host=ignored"),
        () -> assertThat((Long) redis.call("PTTL", "shop:a")).isGreaterThan(30_000));
    whileHolding(
        runner.withPropertyValues("lock.url=" + redis.url(), "lock.lease=2m", "lock.namespace="),
        () -> assertThat((Long) redis.call("PTTL", "a")).isGreaterThan(90_000));
  }

  @Test
  void aWrongSettingIsNamed() {
    refused(runner.withPropertyValues("lock.url=local:", "lock.lease=30"), "'lease'", "unit");
    refused(runner.withPropertyValues("lock.url=local:", "lock.options.replica=1"), "'replica'");
    refused(runner.withPropertyValues("lock.url=zookeeper://host"), "lock-zookeeper");
  }

  @Test
  void theApplicationsOwnFactoryWins() {
    LockFactory own = LockFactory.open(TestApp.freshUrl());
    runner
        .withPropertyValues("lock.url=nonsense")
        .withBean(LockFactory.class, () -> own)
        .run(context -> assertThat(context).getBean(LockFactory.class).isSameAs(own));
  }

  @Test
  void theApplicationsClientIsUsedAndLeftOpen() {
    RedissonClient client = client(redis);
    try {
      ApplicationContextRunner one =
          runner
              .withPropertyValues("spring.redis.host=ignored")
              .withBean("cache", RedissonClient.class, () -> client);
      whileHolding(one, () -> assertThat(redis.call("EXISTS", "lock:a")).isEqualTo(1L));
      assertThat(client.isShutdown()).isFalse();
      RedissonClient unused =
          (RedissonClient)
              Proxy.newProxyInstance(
                  getClass().getClassLoader(),
                  new Class<?>[] {RedissonClient.class},
                  (proxy, method, arguments) -> method.invoke(new Object(), arguments));
      refused(
          one.withBean("queue", RedissonClient.class, () -> unused), "[cache, queue]", "@Primary");
      whileHolding(
          runner
              .withBean("queue", RedissonClient.class, () -> unused)
              .withBean("cache", RedissonClient.class, () -> client, bean -> bean.setPrimary(true)),
          () -> assertThat(redis.call("EXISTS", "lock:a")).isEqualTo(1L));
    } finally {
      client.shutdown(0, 1, TimeUnit.SECONDS);
    }
  }

  @Test
  void springDataPropertiesReachAServerWithAPasswordAndADatabase() {
    String password = "p@ss/w:rd+%41&?";
    try (RedisServer guarded = RedisServer.start("requirepass \"" + password + "\"");
        RespConnection admin = guarded.connect()) {
      admin.call("AUTH", password);
      admin.call("SELECT", "3");
      whileHolding(
          runner.withPropertyValues(
              "spring.data.redis.host=127.0.0.1",
              "spring.data.redis.port=" + guarded.port(),
              "spring.data.redis.password=" + password,
              "spring.data.redis.database=3"),
          () -> assertThat(admin.call("EXISTS", "lock:a")).isEqualTo(1L));
    }
  }

  @Test
  void springDataPropertiesReachASentinelsMaster() {
    try (RedisServer sentinel =
        RedisServer.startSentinel("sentinel monitor main 127.0.0.1 " + redis.port() + " 1")) {
      whileHolding(
          runner.withPropertyValues(
              "spring.data.redis.sentinel.master=main",
              "spring.data.redis.sentinel.nodes=" + sentinel.address(),
              "lock.options.replicas=0"),
          () -> assertThat(redis.call("EXISTS", "lock:a")).isEqualTo(1L));
    }
  }

  @Test
  void springDataPropertiesReachACluster() {
    try (RedisServer node =
        RedisServer.start(
            "cluster-enabled yes",
            "cluster-announce-ip 127.0.0.1",
            "cluster-port " + FreePorts.reserve())) {
      node.call("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
      eventually(() -> String.valueOf(node.call("CLUSTER", "INFO")).contains("cluster_state:ok"));
      whileHolding(
          runner.withPropertyValues(
              "spring.data.redis.cluster.nodes=" + node.address(), "lock.options.replicas=0"),
          () -> assertThat(node.call("EXISTS", "lock:a")).isEqualTo(1L));
    }
  }

  @Test
  void redLockTakesEveryClientAndNeverASingleServersProperties() {
    ApplicationContextRunner redLock =
        runner
            .withClassLoader(getClass().getClassLoader())
            .withPropertyValues("lock.lease=3s", "spring.data.redis.url=" + redis.url());
    refused(redLock, "lock-redlock", "lock.url");
    try (RedisServer second = RedisServer.start();
        RedisServer third = RedisServer.start()) {
      List<RedisServer> masters = List.of(redis, second, third);
      for (RedisServer master : masters) {
        redLock =
            redLock.withBean(
                master.address(),
                RedissonClient.class,
                () -> client(master),
                bean -> bean.setDestroyMethodName("shutdown"));
      }
      whileHolding(
          redLock.withPropertyValues("lock.namespace=red:"),
          () ->
              assertThat(masters)
                  .filteredOn(master -> master.call("EXISTS", "red:a").equals(1L))
                  .hasSizeGreaterThan(1));
    }
  }

  interface DataRedisConnectionDetails extends ConnectionDetails {}

  static class Container implements DataRedisConnectionDetails {}

  @Test
  void aServiceConnectionIsNotPassedOver() {
    refused(
        runner
            .withPropertyValues("spring.data.redis.url=" + redis.url())
            .withBean("container", Container.class),
        "'container'",
        "lock.url");
  }

  static FailureAnalysis analysis(Throwable failure) {
    return SpringFactoriesLoader.forDefaultResourceLocation()
        .load(FailureAnalyzer.class, (type, name, needsArguments) -> {})
        .stream()
        .map(analyzer -> analyzer.analyze(failure))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow();
  }

  static class Mistaken {
    @DistributedLock("id")
    void run(long id) {}
  }

  @Test
  void failuresAtStartUpAreExplained() {
    try (FaultProxy dead = FaultProxy.to(redis.port())) {
      dead.refuse();
      runner
          .withPropertyValues("lock.url=redis://:secret@" + dead.address(), "lock.timeout=200ms")
          .run(
              context -> {
                FailureAnalysis analysis = analysis(context.getStartupFailure());
                assertThat(analysis.getDescription())
                    .contains(dead.address())
                    .doesNotContain("secret");
                assertThat(analysis.getAction()).contains("Start the store");
              });
    }
    runner
        .withPropertyValues("lock.url=localhost")
        .run(
            context ->
                assertThat(analysis(context.getStartupFailure()).getAction())
                    .contains("lock.* properties"));
    assertThat(analysis(catchThrowable(() -> TestApp.of(Mistaken.class))).getAction())
        .contains("annotation");
  }

  @Test
  void thePropertiesHaveMetadataForEditors() throws IOException {
    String metadata =
        new ClassPathResource("META-INF/spring-configuration-metadata.json")
            .getContentAsString(UTF_8);
    assertThat(metadata)
        .contains(
            "lock.url",
            "lock.lease",
            "lock.timeout",
            "lock.namespace",
            "lock.actuator.force-release",
            "management.health.lock.enabled");
  }
}
