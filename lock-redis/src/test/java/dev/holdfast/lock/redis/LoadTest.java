package dev.holdfast.lock.redis;

import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.load.LoadChecks;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class LoadTest {
  @AutoClose private final RedisServer server = RedisServer.start();

  @Test
  @EnabledForJreRange(minVersion = 21, disabledReason = "Virtual threads came with Java 21")
  void virtualThreadsTakeTurns() throws InterruptedException {
    LoadChecks.virtualThreadsTakeTurns(server.url() + "?timeout=20s");
  }

  @Test
  void aServerThatRefusesBuildsNoQueue() throws InterruptedException {
    LoadChecks.anOutageBuildsNoQueue(
        server.url() + "?timeout=500ms", server::kill, server::restart);
  }

  @Test
  void aFrozenServerBuildsNoQueue() throws InterruptedException {
    LoadChecks.anOutageBuildsNoQueue(
        server.url() + "?timeout=500ms", server::pause, server::resume);
  }

  @Test
  void closedFactoriesLeakNothing() throws InterruptedException {
    LoadChecks.closedFactoriesLeakNothing(server.url() + "?timeout=20s", 20, 1_000);
  }
}
