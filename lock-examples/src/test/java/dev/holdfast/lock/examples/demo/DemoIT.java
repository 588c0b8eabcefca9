package dev.holdfast.lock.examples.demo;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.holdfast.lock.examples.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs {@code bin/demo} itself. */
@Execution(CONCURRENT)
class DemoIT {
  private static final String KILLED = "while it held the lock for ticket 60.";
  private static final String RECOVERED = "has the lock and sells ticket 60.";
  private static final String OK = "OK: each of the 100 tickets was sold exactly once.";

  @Test
  void sellsInOneJvmByDefault() throws Exception {
    assertThat(demo().finish(0)).containsSubsequence("four threads", OK);
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis", "zookeeper", "hazelcast"})
  void survivesAKilledHolder(String backend) throws Exception {
    assertThat(demo(backend).finish(0)).containsSubsequence("four JVMs", KILLED, RECOVERED, OK);
  }

  @Test
  void survivesAKilledAndAFrozenMasterToo() throws Exception {
    assertThat(demo("redlock").finish(0))
        .containsSubsequence("Killed master", "Froze master", KILLED, RECOVERED, OK);
  }

  @Test
  void failsWithoutASharedLock() throws Exception {
    assertThat(demo("unshared").finish(1)).containsPattern("FAILED. Sold more than once: \\d");
  }

  @Test
  void namesTheBackendsWhenGivenAnother() throws Exception {
    assertThat(demo("etcd").finish(2)).contains("Unknown backend 'etcd'", "local|redis|redlock");
  }

  @Test
  void leavesNoProcessWhenStopped() throws Exception {
    try (Program demo = demo("redlock")) {
      List<ProcessHandle> mastersAndWindows =
          await()
              .atMost(90, SECONDS)
              .until(() -> demo.process.children().toList(), children -> children.size() == 9);

      demo.process.destroy();

      demo.finish(143);
      assertThat(mastersAndWindows).noneMatch(ProcessHandle::isAlive);
    }
  }

  private static Program demo(String... backend) throws IOException {
    List<String> command = new ArrayList<>(List.of(backend));
    command.add(0, Path.of("../bin/demo").toAbsolutePath().toString());
    return new Program(Map.of("JAVA_HOME", System.getProperty("java.home")), command);
  }
}
