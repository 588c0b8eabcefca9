package dev.holdfast.lock.redis;

import static dev.holdfast.lock.testkit.Polling.eventually;
import static java.time.Duration.ZERO;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.testkit.RedisCluster;
import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.RedisSetup;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;

class MigrationTest extends Fixture {
  private final RedisCluster redis = closing(RedisCluster.start(0, RedisSetup.PLAIN));

  private LockFactory client(String... options) {
    return open(redis.url() + "?replicas=0", options);
  }

  @Test
  void clientsCarryOnWhileTheirSlotMovesAgainAndAgain() throws Exception {
    Lease kept = hold(client().get("{s}kept"));
    List<LockFactory> clients = List.of(client(), client());
    try (Traffic traffic = new Traffic(clients, List.of("{s}a", "{s}b", "{s}c", "other"))) {
      for (int i = 0; i < 5; i++) {
        traffic.awaitProgress();
        RedisCluster.Migration migration = redis.beginMigration("{s}");
        migration.move(namespace + "{s}a");
        Thread.sleep(50);
        migration.finish();
      }
      traffic.awaitProgress();
    }
    assertThat(clients.get(0).get("{s}kept").tryAcquire(ZERO)).isEmpty();
    kept.close();
  }

  @Test
  void halfMigratedSlotKeepsAndReleasesHoldsAndGrantsOnceItHasMoved() throws Exception {
    LockFactory a = client("lease=" + SHORT_LEASE);
    LockFactory b = client();
    List<String> names = List.of("{s}moved", "{s}left");
    List<Lease> held = List.of(hold(a.get(names.get(0))), hold(a.get(names.get(1))));
    List<Long> tokens = held.stream().map(Lease::fencingToken).toList();
    List<CompletableFuture<Lease>> waiters =
        names.stream().map(name -> b.get(name).acquireAsync(PATIENCE)).toList();
    awaitQueues(redis, 2);
    RedisCluster.Migration migration = redis.beginMigration("{s}");
    migration.move(namespace + "{s}moved");
    Thread.sleep(3 * SHORT_LEASE.toMillis());

    assertThat(held).allMatch(Lease::isValid);
    assertThat(waiters).noneMatch(Future::isDone);
    LockFactory newcomer = client();
    assertThat(newcomer.holders()).extracting(Holder::name).hasSameElementsAs(names);
    for (String name : names) {
      assertThat(newcomer.get(name).tryAcquire(ZERO)).isEmpty();
    }
    held.forEach(Lease::close);
    assertThat(newcomer.holders()).isEmpty();

    migration.finish();
    for (int i = 0; i < 2; i++) {
      assertThat(closing(waiters.get(i).get()).fencingToken()).isGreaterThan(tokens.get(i));
    }
  }

  @Test
  void freeNameInAHalfMigratedSlotIsUnavailableAndNotBusy() throws Exception {
    LockFactory locks = client("timeout=2s");
    RedisCluster.Migration migration = redis.beginMigration("{s}");

    assertThatThrownBy(() -> locks.get("{s}").tryAcquire(ZERO))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("migrated");
    assertThat(hold(locks.get("{elsewhere}")).isValid()).isTrue();

    migration.finish();
    assertThat(hold(locks.get("{s}")).isValid()).isTrue();
  }

  @Test
  void waiterFollowsRedissonsChannelToEachNewMasterAndLeavesNoneBehind() throws Exception {
    String key = namespace + "{s}";
    RLock theirs = redisson(redis).getLock(key);
    assertThat(theirs.tryLock(0, 1, HOURS)).isTrue();
    Future<Lease> waiter = client().get("{s}").acquireAsync(PATIENCE);
    // The last move brings the slot back to a connection that has been unsubscribed by its server.
    for (int move = 0; move <= 3; move++) {
      if (move > 0) {
        redis.beginMigration(key).finish();
      }
      RedisServer owner = redis.masterOf(key).server();
      eventually(() -> assertThat(owner.list("PUBSUB", "SHARDCHANNELS")).hasSize(1));
    }

    theirs.unlock();
    waiter.get().close();
    eventually(() -> assertThat(redis.keysAndChannels("redisson_lock__channel")).isEmpty());
  }

  @Test
  void jobRunsOnceThoughItsMarkerMoved() {
    LockFactory locks = client();
    Instant tick = Instant.now();
    assertThat(locks.runOnce("{s}", tick, () -> {})).isTrue();
    redis.beginMigration("{s}").finish();

    assertThat(locks.runOnce("{s}", tick, () -> {})).isFalse();
  }
}
