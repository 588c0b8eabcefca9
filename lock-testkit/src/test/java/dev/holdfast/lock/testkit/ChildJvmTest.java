package dev.holdfast.lock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class ChildJvmTest {
  static final class Echo {
    public static void main(String[] args) {
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .forEach(System.out::println);
    }
  }

  static final class Forgetful {
    public static void main(String[] args) {
      System.out.println(RedisServer.start().pid());
    }
  }

  static final class PortTaker {
    public static void main(String[] args) {
      IntStream.range(0, 500).forEach(i -> System.out.println(FreePorts.reserve()));
    }
  }

  @Test
  void isSilentWhilePausedAndEndsWhenKilled() throws InterruptedException {
    try (ChildJvm child = ChildJvm.start(Echo.class)) {
      child.send("🔒");
      assertThat(child.readLine()).isEqualTo("🔒");

      child.pause();
      child.send("later");
      assertThatIllegalStateException().isThrownBy(() -> child.nextLine(Duration.ofMillis(300)));
      child.resume();
      assertThat(child.readLine()).isEqualTo("later");

      child.kill();
      assertThat(child.isAlive()).isFalse();
      assertThatIllegalStateException().isThrownBy(child::readLine).withMessageContaining("ended");
    }
  }

  @Test
  void jvmThatExitsLeavesNoServerBehind() throws InterruptedException {
    try (ChildJvm child = ChildJvm.start(Forgetful.class)) {
      long server = Long.parseLong(child.readLine());
      assertThat(child.awaitExit(Duration.ofMinutes(1))).isZero();
      assertThat(ProcessHandle.of(server)).isEmpty();
    }
  }

  @Test
  void twoJvmsNeverReserveTheSamePort() throws InterruptedException {
    List<Integer> ports = new ArrayList<>();
    IntStream.range(0, 500).forEach(i -> ports.add(FreePorts.reserve()));
    try (ChildJvm child = ChildJvm.start(PortTaker.class)) {
      while (ports.size() < 1_000) {
        ports.add(Integer.valueOf(child.readLine()));
      }
    }
    assertThat(ports).doesNotHaveDuplicates();
  }

  @Test
  void lockProcessQuotesWhyItCouldNotOpenItsUrl() {
    try (LockProcess child = LockProcess.open("nowhere://localhost")) {
      assertThatIllegalStateException()
          .isThrownBy(() -> child.hold(LockKind.EXCLUSIVE, "n"))
          .withMessageContainingAll("LockConfigurationException", "nowhere");
    }
  }
}
