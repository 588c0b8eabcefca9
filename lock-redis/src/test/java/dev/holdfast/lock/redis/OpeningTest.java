package dev.holdfast.lock.redis;

import static dev.holdfast.lock.testkit.Polling.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.testkit.Direction;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.FreePorts;
import dev.holdfast.lock.testkit.RedisDeployment;
import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.ThreadCensus;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class OpeningTest extends Fixture {
  private static final int MOST_THREADS = 6;

  /** NOWHERE is a port of ours on which nothing listens. */
  private static String expand(String url) {
    return url.replace("NOWHERE", FreePorts.HOST + ":" + FreePorts.reserve())
        .replace("SINGLE", Layout.STANDALONE.shared().seeds().get(0).address())
        .replace("WATCHER", Layout.SENTINEL.shared().seeds().get(0).address())
        .replace("SHARD", Layout.CLUSTER.shared().seeds().get(0).address());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://                                   | names no host
          redis://SINGLE,NOWHERE                     | takes one address
          redis://SINGLE/first                       | database number
          redis://SINGLE/99                          | database number
          redis://SINGLE?replica=1                   | 'replica'
          redis://SINGLE?replicas=all                | 'replicas'
          redis://SINGLE?replicas=-1                 | 'replicas'
          redis://SINGLE?master=locks                | 'master'
          redis://SINGLE?lease=30                    | 'lease'
          redis://WATCHER                            | redis-sentinel://
          redis://SHARD                              | redis-cluster://
          redis-cluster://SINGLE                     | redis://
          redis-cluster://WATCHER                    | redis-sentinel://
          redis-cluster://SHARD/1                    | database 0
          redis-sentinel://WATCHER                   | 'master'
          redis-sentinel://WATCHER?master=unheard-of | 'master'
          redis-sentinel://SINGLE?master=locks       | redis://
          redis-sentinel://WATCHER/99?master=locks   | database number
          """)
  void badUrlIsRefusedWithItsCause(String url, String cause) {
    assertThatThrownBy(() -> open(expand(url)))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis://%s", "redis-cluster://%s", "redis-sentinel://%s?master=m"})
  void serverThatIsDownOrSilentIsNamedWithoutThePassword(String form) {
    FaultProxy silent = closing(FaultProxy.to(Layout.STANDALONE.shared().seeds().get(0).port()));
    silent.hold(Direction.BOTH);
    for (String address : List.of(expand("NOWHERE"), silent.address())) {
      assertThatThrownBy(() -> open(form.formatted("user:s3cr3t@" + address), "timeout=500ms"))
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContainingAll(address, "Check that")
          .hasMessageNotContaining("s3cr3t");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis-cluster://NOWHERE,SHARD",
        "redis-sentinel://NOWHERE,WATCHER/2?master=locks"
      })
  void oneLiveAddressIsEnough(String url) throws Exception {
    useEverything(open(expand(url)), open(expand(url)));
  }

  @Test
  void warnsOnceOfAPolicyThatEvictsLocks() throws Exception {
    Logs logs = new Logs();
    RedisServer evicting =
        closing(RedisServer.start("maxmemory 100mb", "maxmemory-policy volatile-lru"));
    RedisServer unbounded = closing(RedisServer.start("maxmemory-policy volatile-lru"));
    RedisServer refusing = closing(RedisServer.start("maxmemory 100mb"));
    for (RedisServer server : List.of(evicting, unbounded, refusing)) {
      Lock lock = open(server.url()).get("n");
      server.call("CLIENT", "KILL", "TYPE", "normal");
      nextToken(lock);
    }

    assertThat(logs.lines())
        .filteredOn(line -> line.contains("maxmemory-policy"))
        .singleElement()
        .asString()
        .contains("WARN", evicting.address(), "volatile-lru", "noeviction");
  }

  @ParameterizedTest
  @EnumSource
  void factoryHasFewThreadsAndLeavesNone(Layout layout) throws Exception {
    RedisDeployment redis = layout.shared();
    LockFactory other = open(redis);
    ThreadCensus census = new ThreadCensus();
    List<String> atWork =
        census.watch(
            () -> {
              try (LockFactory locks = open(redis)) {
                useEverything(other, locks);
                return census.threads();
              }
            });
    assertThat(atWork).hasSizeBetween(1, MOST_THREADS);
    eventually(() -> assertThat(census.threads()).isEmpty());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis://NOWHERE",
        "redis://:wrong@SINGLE",
        "redis://SINGLE/x",
        "redis-cluster://NOWHERE",
        "redis-cluster://SINGLE",
        "redis-cluster://SHARD?namespace={",
        "redis-sentinel://NOWHERE?master=locks",
        "redis-sentinel://:wrong@NOWHERE?master=locks",
        "redis-sentinel://:wrong@WATCHER?master=locks",
        "redis-sentinel://WATCHER?master=unheard-of"
      })
  void failedOpeningLeavesNoThread(String form) throws Exception {
    String url = expand(form);
    ThreadCensus census = new ThreadCensus();
    census.watch(() -> assertThatThrownBy(() -> open(url)).isInstanceOf(LockException.class));
    eventually(() -> assertThat(census.threads()).isEmpty());
  }
}
