package dev.holdfast.lock.redis;

import static dev.holdfast.lock.testkit.Polling.eventually;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.testkit.FreePorts;
import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.RedisSetup;
import dev.holdfast.lock.testkit.RedisStandalone;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class RestartTest extends Fixture {
  private final RedisStandalone redis = closing(RedisStandalone.start(RedisSetup.PLAIN));
  private final RedisServer server = redis.nodes().get(0).server();

  @Test
  void clientsCarryOnThroughDroppedConnectionsAndScriptFlushes() throws Exception {
    Lease kept = hold(open(redis).get("kept"));
    try (Traffic traffic = new Traffic(List.of(open(redis), open(redis)), names(3))) {
      for (String fault :
          List.of("SCRIPT FLUSH", "CLIENT KILL TYPE normal", "CLIENT KILL TYPE pubsub")) {
        for (int i = 0; i < 3; i++) {
          traffic.awaitProgress();
          server.call(fault.split(" ", -1));
        }
      }
      traffic.awaitProgress();
    }
    kept.close();
    eventually(() -> assertThat(redis.keysAndChannels(namespace)).hasSize(1));
  }

  @Test
  void holdSurvivesARestartThatKeepsTheData() throws Exception {
    Lease held = hold(open(redis).get("n"));
    Lock rival = open(redis).get("n");
    server.call("SAVE");
    server.restart();

    assertThat(rival.tryAcquire(Duration.ofSeconds(2))).isEmpty();
    held.close();
    assertThat(nextToken(rival)).isGreaterThan(held.fencingToken());
  }

  @Test
  void restartThatLosesTheDataTellsTheHolderAndTokensStillRise() throws Exception {
    Lease held = hold(open(redis, "lease=6s").get("n"));
    long token = held.fencingToken();
    Future<Lease> waiter = open(redis).get("n").acquireAsync(PATIENCE);
    awaitQueues(redis, 1);
    server.restartEmpty();

    assertThat(closing(waiter.get()).fencingToken()).isGreaterThan(token);
    eventually(() -> assertThat(held.isValid()).isFalse());
    assertThatThrownBy(held::close).isInstanceOf(LockLostException.class);
    assertThat(server.call("EXISTS", namespace + "n")).isEqualTo(1L);
  }

  @Test
  void tokensRiseAfterARestartFromAnOldSnapshot() throws Exception {
    Lock lock = open(redis).get("n");
    nextToken(lock);
    server.call("SAVE");
    long latest = nextToken(lock);
    server.restart();

    assertThat(nextToken(lock)).isGreaterThan(latest);
  }

  @Test
  void everyWaiterFinishesAndNoChannelRemainsWhenTheSubscriberIsCut() throws Exception {
    LockFactory a = open(redis);
    LockFactory b = open(redis);
    List<Lease> held = new ArrayList<>();
    List<CompletableFuture<Void>> waiters = new ArrayList<>();
    for (String name : names(500)) {
      held.add(a.get(name).acquire(PATIENCE));
      waiters.add(b.get(name).acquireAsync(PATIENCE).thenCompose(Lease::closeAsync));
    }
    awaitQueues(redis, 500);

    for (int i = 0; i < held.size(); i++) {
      if (i % 100 == 0) {
        eventually(() -> assertThat(server.call("CLIENT", "KILL", "TYPE", "pubsub")).isEqualTo(1L));
      }
      held.get(i).close();
    }
    waiters.forEach(CompletableFuture::join);
    eventually(
        () -> assertThat(redis.keysAndChannels("")).singleElement().asString().endsWith("counter"));
  }

  @Test
  void demotedServerIsUnavailableAndServesAgainOncePromoted() throws Exception {
    Lock lock = open(redis).get("n");
    server.call("REPLICAOF", FreePorts.HOST, "" + FreePorts.reserve());
    assertThatThrownBy(() -> lock.acquire(ZERO))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("READONLY");

    server.call("REPLICAOF", "NO", "ONE");
    assertThat(hold(lock).isValid()).isTrue();
  }

  @Test
  void fullServerGrantsNothingButStillReleases() throws Exception {
    LockFactory locks = open(redis);
    Lease held = hold(locks.get("held"));
    server.call("CONFIG", "SET", "maxmemory", "1");

    assertThatThrownBy(() -> locks.get("n").acquire(ZERO))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("maxmemory");
    held.close();
    assertThat(server.call("EXISTS", namespace + "held")).isEqualTo(0L);
  }
}
