package dev.holdfast.lock.redis;

import static dev.holdfast.lock.testkit.Polling.eventually;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.testkit.RedisCluster;
import dev.holdfast.lock.testkit.RedisDeployment;
import dev.holdfast.lock.testkit.RedisNode;
import dev.holdfast.lock.testkit.RedisSentinels;
import dev.holdfast.lock.testkit.RedisSetup;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.EnumSource.Mode;

class FailoverTest extends Fixture {
  private static final RedisSetup QUICK =
      RedisSetup.PLAIN.withFailureTimeout(Duration.ofSeconds(2));

  private RedisDeployment withTwoReplicas(Layout layout) {
    return closing(
        layout == Layout.SENTINEL ? RedisSentinels.start(2, QUICK) : RedisCluster.start(2, QUICK));
  }

  @ParameterizedTest
  @EnumSource(names = "STANDALONE", mode = Mode.EXCLUDE)
  void clientsCarryOnAndHoldsSurviveWhenTheMasterIsKilled(Layout layout) throws Exception {
    RedisDeployment redis = withTwoReplicas(layout);
    survive(redis, redis.masterOf(namespace + "kept").server()::kill);
  }

  @Test
  void clientsLeaveAFrozenMaster() throws Exception {
    RedisDeployment redis = withTwoReplicas(Layout.SENTINEL);
    survive(redis, redis.masterOf("").server()::pause);
  }

  @Test
  void clientsFollowAPlannedClusterFailover() throws Exception {
    RedisCluster redis = closing(RedisCluster.start(1, RedisSetup.PLAIN));
    survive(redis, () -> redis.failOver(redis.masterOf(namespace + "kept")));
  }

  private void survive(RedisDeployment redis, Runnable fault) throws Exception {
    // A release that dies with the master leaves its key for a lease, so the traffic's is short.
    List<LockFactory> clients =
        List.of(open(redis, "lease=3s", "timeout=2s"), open(redis, "lease=3s", "timeout=2s"));
    Lease kept = hold(open(redis, "lease=2m").get("kept"));
    List<String> names = List.of("a", "b", "c", "d", "{" + namespace + "kept}");
    try (Traffic traffic = new Traffic(clients, names)) {
      traffic.awaitProgress();
      fault.run();
      traffic.awaitProgress();
    }

    Lock rival = clients.get(0).get("kept");
    assertThat(rival.tryAcquire(MOMENT)).isEmpty();
    long token = kept.fencingToken();
    kept.close();
    assertThat(nextToken(rival)).isGreaterThan(token);
  }

  @ParameterizedTest
  @EnumSource(names = "STANDALONE", mode = Mode.EXCLUDE)
  void nothingIsPromisedWhileReplicationIsStalled(Layout layout) throws Exception {
    RedisDeployment redis = closing(layout.start(RedisSetup.PLAIN));
    LockFactory a = open(redis, "lease=" + SHORT_LEASE, "timeout=3s");
    Lease earlier = hold(a.get("{n}earlier"));
    RedisNode master = redis.masterOf("{n}");
    master.stallReplication();

    for (Duration wait : List.of(ZERO, Duration.ofSeconds(4))) {
      assertThatThrownBy(() -> a.get("{n}").acquire(wait))
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContainingAll("'replicas'", master.address());
    }
    assertThat(earlier.isValid()).as("a hold whose renewals no replica has").isFalse();

    master.resumeReplication();
    assertThat(hold(a.get("{n}")).isValid()).isTrue();
  }

  @ParameterizedTest
  @EnumSource(names = "STANDALONE", mode = Mode.EXCLUDE)
  void failoverThatLosesDataTakesOnlyUnacknowledgedGrantsAndTokensStillRise(Layout layout)
      throws Exception {
    RedisDeployment redis = closing(layout.start(QUICK));
    LockFactory careful = open(redis, "timeout=2s");
    LockFactory careless = open(redis, "replicas=0", "timeout=2s");
    Lock afterwards = open(redis, "replicas=0", "timeout=2s").get("{n}careless");
    RedisNode master = redis.masterOf("{n}");
    master.stallReplication();

    Future<Lease> request = careful.get("{n}careful").acquireAsync(Duration.ofSeconds(3));
    Lease forgotten = hold(careless.get("{n}careless", fixedForAnHour()));
    eventually(() -> assertThat(master.call("EXISTS", namespace + "{n}careful")).isEqualTo(1L));
    master.server().kill();

    assertThat(nextToken(afterwards)).isGreaterThan(forgotten.fencingToken());
    assertThatThrownBy(request::get).hasCauseInstanceOf(LockUnavailableException.class);
  }

  private static LockOptions fixedForAnHour() {
    return LockOptions.defaults().withFixedLease(Duration.ofHours(1));
  }

  @Test
  void sentinelsAreNeededOnlyToFindTheMaster() throws Exception {
    RedisSentinels redis = closing(RedisSentinels.start(1, RedisSetup.PLAIN));
    redis.seeds().get(0).server().kill();
    LockFactory a = open(redis);
    LockFactory b = open(redis);

    redis.seeds().forEach(sentinel -> sentinel.server().kill());
    useEverything(a, b);
  }
}
