package dev.holdfast.lock.examples;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.spi.Backends;
import dev.holdfast.lock.testkit.FreePorts;
import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.hazelcast.HazelcastCluster;
import dev.holdfast.lock.testkit.zookeeper.ZooKeeperEnsemble;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The packaged jar, unchanged, beside one backend and that backend's own dependencies. */
@Execution(CONCURRENT)
class OneJarIT {
  private static final String MAIN = WhichStore.class.getName();
  private static final String OPTIONS = "?lease=5s&timeout=20s";

  @Test
  void runsOnLocalWithNoUrl() throws Exception {
    assertThat(onLocal(MAIN, "a"))
        .containsSubsequence(
            "LockFactory.load() gave LockFactory[local:", "a is free",
            "ServiceLoader gave LockFactory[local:", "a is free");
  }

  @Test
  void runsEachPlainJob(@TempDir Path data) throws Exception {
    assertThat(onLocal(TicketWindow.class.getName(), data + "/ledger", "east"))
        .containsSubsequence("Selling ticket 100", "Sold out");
    assertThat(onLocal(Registration.class.getName(), data + "/users", "u1")).contains("REGISTERED");
    assertThat(onLocal(Bank.class.getName(), data + "/bank", "A", "B", "30"))
        .contains("Transferred");
    assertThat(data.resolve("bank")).hasContent("A=70\nB=130");
  }

  @Test
  void runsOnRedis() throws Exception {
    try (RedisServer server = RedisServer.start()) {
      assertLocksAreIn("redis", server.url());
    }
  }

  @Test
  void runsOnRedLock() throws Exception {
    try (RedisServer a = RedisServer.start();
        RedisServer b = RedisServer.start();
        RedisServer c = RedisServer.start()) {
      assertLocksAreIn(
          "redlock", "redlock://" + String.join(",", a.address(), b.address(), c.address()));
    }
  }

  @Test
  void runsOnZooKeeper() throws Exception {
    try (ZooKeeperEnsemble server = ZooKeeperEnsemble.start(1)) {
      assertLocksAreIn("zookeeper", server.url());
    }
  }

  @Test
  void runsOnHazelcast() throws Exception {
    try (HazelcastCluster cluster = HazelcastCluster.start(1)) {
      assertLocksAreIn("hazelcast", cluster.url());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis", "redlock", "zookeeper", "hazelcast"})
  void deadStoreIsAnErrorThoughLocalIsThere(String backend) throws Exception {
    String silent =
        Stream.generate(() -> FreePorts.HOST + ":" + FreePorts.reserve())
            .limit(backend.equals("redlock") ? 3 : 1)
            .collect(joining(","));
    Map<String, String> environment = Map.of("LOCK_URL", backend + "://" + silent + "?timeout=1s");

    assertBothWaysFail(
        Program.java(environment, List.of("local", backend), MAIN), LockUnavailableException.class);
  }

  @Test
  void urlOfAMissingBackendIsAnErrorThoughLocalIsThere() throws Exception {
    String url = "redis://" + FreePorts.HOST + ":" + FreePorts.reserve();
    Program program = Program.java(Map.of("LOCK_URL", url), List.of("local"), MAIN);

    assertBothWaysFail(program, LockConfigurationException.class);
    assertThat(program.output()).contains("needs dev.holdfast:lock-redis");
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis", "redlock", "zookeeper", "hazelcast"})
  void withNoUrlADistributedBackendWinsOverLocal(String backend) throws Exception {
    String output =
        Program.java(Map.of(), List.of("local", backend), Choice.class.getName()).finish(0);

    // The JVM prints a line of its own where JAVA_TOOL_OPTIONS is set.
    assertThat(output.lines()).last().isEqualTo("lock-" + backend);
  }

  /** Names the backend without opening it, which would connect to its usual port on localhost. */
  static final class Choice {
    private Choice() {}

    public static void main(String[] args) {
      System.out.println(Backends.onClasspath().chosen().name());
    }
  }

  /** A name held here shows as held there only if both use the same store. */
  private static void assertLocksAreIn(String backend, String address) throws Exception {
    String url = address + OPTIONS;
    try (LockFactory locks = LockFactory.open(url);
        Lease lease = locks.get("ours").acquire(Duration.ofSeconds(60))) {
      String alone =
          Program.java(Map.of("LOCK_URL", url), List.of(backend), MAIN, "ours", "other").finish(0);
      String besideLocal =
          Program.java(
                  Map.of("LOCK_URL", "local:"),
                  List.of("local", backend),
                  "-Dlock.url=" + url,
                  MAIN,
                  "ours",
                  "other")
              .finish(0);

      for (String output : List.of(alone, besideLocal)) {
        assertThat(output)
            .containsSubsequence(
                "LockFactory.load() gave " + locks,
                "ours is held",
                "other is free",
                "ServiceLoader gave " + locks,
                "ours is held",
                "other is free");
      }
      assertThat(lease.isValid()).isTrue();
    }
  }

  private static void assertBothWaysFail(Program program, Class<?> failure) throws Exception {
    assertThat(program.finish(0))
        .contains(
            "LockFactory.load() failed: " + failure.getName(),
            "ServiceLoader failed: " + failure.getName());
  }

  private static String onLocal(String... arguments) throws Exception {
    return Program.java(Map.of(), List.of("local"), arguments).finish(0);
  }
}
