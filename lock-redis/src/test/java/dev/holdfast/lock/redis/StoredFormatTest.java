package dev.holdfast.lock.redis;

import static dev.holdfast.lock.testkit.Polling.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.RedisCluster;
import dev.holdfast.lock.testkit.RedisDeployment;
import dev.holdfast.lock.testkit.RespConnection;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Future;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/**
 * Pins what is stored. Old and new releases share a Redis during an upgrade, so a later release
 * must still read and write all of this.
 */
class StoredFormatTest extends Fixture {
  private static final String CLAIM = "[0-9A-Za-z_-]+\\.[0-9A-Za-z_-]+";

  private final RedisDeployment redis = Layout.STANDALONE.shared();
  private final RespConnection raw = closing(redis.masterOf("").connect(ISO_8859_1));
  private final LockFactory locks = open(redis);
  private final String helper = namespace + (char) 0xFF;

  private String text(String... command) {
    return String.valueOf(raw.call(command));
  }

  private long serverMillis() {
    return Long.parseLong((String) ((List<?>) raw.call("TIME")).get(0)) * 1_000;
  }

  @Test
  void writesGrants() throws Exception {
    Lease exclusive = hold(locks.get("x"));
    assertThat(text("HGET", helper + "counter", "number"))
        .isEqualTo(Long.toString(exclusive.fencingToken() / 1_024));
    assertThat(exclusive.fencingToken() / 1_024 / 1_000)
        .isBetween(serverMillis() - PATIENCE.toMillis(), serverMillis() + 1_000);
    hold(locks.readWrite("r").readLock());
    closing(locks.semaphore("p3", 3).acquire(PATIENCE));

    for (String mode : List.of("x", "r", "p3")) {
      assertThat(text("HGETALL", namespace + mode))
          .matches(
              "\\[mode, holdfast:%s, %s, %1$s \\d{13} \\d{5} %d@\\S+]"
                  .formatted(mode, CLAIM, ProcessHandle.current().pid()));
      assertThat((Long) raw.call("PTTL", namespace + mode)).isPositive();
    }
  }

  @Test
  void writesPlacesAndListensOnItsFactorysChannel() throws Exception {
    raw.call("SET", namespace + "n", "theirs", "PX", "600000");
    Future<Lease> waiter = locks.get("n").acquireAsync(PATIENCE);
    awaitQueues(redis, 1);

    Matcher places =
        Pattern.compile("\\[~x (" + CLAIM + "), -\\d{13}, x \\1, \\d{16}]")
            .matcher(text("ZRANGE", helper + "queue:n", "0", "-1", "WITHSCORES"));
    assertThat(places.matches()).as(places.toString()).isTrue();
    String channel = "redisson_lock__channel:holdfast:" + places.group(1).replaceFirst("\\..*", "");
    eventually(() -> assertThat(raw.call("PUBLISH", channel, places.group(1))).isEqualTo(1L));
    waiter.cancel(false);
  }

  @Test
  void readsGrantsPlacesAndTheCounter() throws Exception {
    long now = serverMillis();
    raw.call("HSET", namespace + "n", "mode", "holdfast:r", "old.1", "r " + now + " 600000 7@web");
    raw.call("PEXPIRE", namespace + "n", "600000");
    raw.call("ZADD", helper + "queue:q", "5", "x old.2", "-" + (now + 600_000), "~x old.2");
    raw.call("HSET", helper + "counter", "number", "8000000000000000");

    assertThat(locks.holders())
        .extracting(Holder::name, Holder::mode, Holder::process, Holder::host, Holder::since)
        .containsExactly(tuple("n", HoldMode.READ, 7L, "web", Instant.ofEpochMilli(now)));
    assertThat(locks.get("n").tryAcquire(ZERO)).isEmpty();
    assertThat(hold(locks.readWrite("n").readLock()).isValid()).isTrue();
    assertThat(locks.get("q").tryAcquire(ZERO)).isEmpty();
    assertThat(nextToken(locks.get("free")) / 1_024).isEqualTo(8_000_000_000_000_002L);
  }

  @Test
  void writesAndReadsAJobsMarker() {
    Instant tick = Instant.parse("2030-01-02T03:04:05.006Z");
    assertThat(locks.runOnce("job", tick, () -> {})).isTrue();
    assertThat(text("GET", helper + "job:job")).matches("31557016060772645006000000 \\S+");
    assertThat(raw.call("PTTL", helper + "job:job")).isEqualTo(-1L);

    raw.call("SET", helper + "job:old", "31557016060772645006000000 old.1");
    assertThat(locks.runOnce("old", tick, () -> {})).isFalse();
    assertThat(locks.runOnce("old", tick.plusMillis(1), () -> {})).isTrue();
  }

  @Test
  void tagsHelperKeysOnAClusterWithTheSmallestNumberInTheLocksSlot() throws Exception {
    RedisCluster cluster = (RedisCluster) Layout.CLUSTER.shared();
    assertThat(open(cluster).runOnce("{42}", Instant.now(), () -> {})).isTrue();

    try (RespConnection master = cluster.masterOf("42").connect(ISO_8859_1)) {
      assertThat(master.call("EXISTS", helper + "{42}counter", helper + "{42}job:{42}"))
          .isEqualTo(2L);
    }
  }
}
