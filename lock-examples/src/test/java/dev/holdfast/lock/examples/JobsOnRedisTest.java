package dev.holdfast.lock.examples;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.RespConnection;
import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobsOnRedisTest extends Jobs {
  @AutoClose private final RedisServer shared = RedisServer.start();

  @Override
  Node startNode() {
    return new Node.InAnotherJvm(shared.url() + "?timeout=10s&lease=" + LEASE);
  }

  @Test
  void releaseIsAnnouncedToAWaitingWindowWithNoServerSetting(@TempDir File data) throws Exception {
    // Like a managed Redis: keyspace events are off, and no client can turn them on.
    try (RedisServer redis =
            RedisServer.start("notify-keyspace-events \"\"", "rename-command CONFIG \"\"");
        LockFactory here = LockFactory.open(redis.url() + "?timeout=10s");
        Node there = new Node.InAnotherJvm(redis.url() + "?timeout=10s");
        RespConnection listener = redis.connect()) {
      Lease held = here.get("tickets").acquire(Duration.ofSeconds(30));
      Future<String> sale =
          there.submit(
              locks ->
                  new TicketWindow(locks, new Table(data.toPath().resolve("ledger")), "waiter")
                      .sellOne(ticket -> {}));
      List<String> channels =
          await()
              .atMost(60, SECONDS)
              .until(() -> redis.list("PUBSUB", "CHANNELS"), all -> !all.isEmpty());
      listener.call("SUBSCRIBE", channels.get(0));

      held.close();

      // A subscribed connection gets what was published before the answer to its next command.
      assertThat((List<?>) listener.call("PING")).first().isEqualTo("message");
      assertThat(sale.get(60, SECONDS)).isEqualTo("true");
    }
  }
}
