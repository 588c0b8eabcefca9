package dev.holdfast.lock.testkit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ConnectException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class RedisServerTest {
  @Test
  void restartsOnItsPortWithOrWithoutItsData() {
    try (RedisServer server = RedisServer.start()) {
      server.call("SET", "a*🔒", "line\r\nbreak");
      server.call("SET", "ab", "other");
      server.call("SAVE");
      server.restart();
      assertThat(server.call("GET", "a*🔒")).isEqualTo("line\r\nbreak");
      assertThat(server.keysAndChannels("a*")).containsExactly("a*🔒");

      server.restartEmpty();
      assertThat(server.call("DBSIZE")).isEqualTo(0L);

      server.kill();
      assertThatThrownBy(server::connect).hasCauseInstanceOf(ConnectException.class);
    }
  }

  @Test
  void answersNothingWhilePaused() throws Exception {
    try (RedisServer server = RedisServer.start()) {
      server.pause();
      var ping = new FutureTask<>(() -> server.call("PING"));
      Threads.startDaemon("ping", ping);
      assertThatThrownBy(() -> ping.get(300, MILLISECONDS)).isInstanceOf(TimeoutException.class);

      server.resume();
      assertThat(ping.get()).isEqualTo("PONG");
    }
  }

  @Test
  void takesMoreConfigurationAndQuotesItsLogWhereThatIsWrong() {
    try (RedisServer server = RedisServer.start("requirepass secret")) {
      assertThatIllegalStateException()
          .isThrownBy(() -> server.call("PING"))
          .withMessageContaining("NOAUTH");
    }
    assertThatIllegalStateException()
        .isThrownBy(() -> RedisServer.start("no-such-setting 1"))
        .withMessageContaining("no-such-setting");
  }
}
