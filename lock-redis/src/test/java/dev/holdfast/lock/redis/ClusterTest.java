package dev.holdfast.lock.redis;

import static dev.holdfast.lock.testkit.Polling.eventually;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.RedisCluster;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterTest extends Fixture {
  private static final List<String> BRACED =
      List.of("a}b", "a}b{c}", "{}x", "{", "}", "{c}", "c", "x{}{c}", "{{c}}", "{🔒}", "}{");

  private final RedisCluster redis = (RedisCluster) Layout.CLUSTER.shared();

  @ParameterizedTest
  @ValueSource(strings = {"", "{app}", "a}"})
  void namesWithBracesAreIndependentAndCanBeWaitedFor(String tag) throws Exception {
    LockFactory a = open(redis, "namespace=" + tag + namespace);
    LockFactory b = open(redis, "namespace=" + tag + namespace);
    List<Lease> held = new ArrayList<>();
    List<Future<Lease>> waiters = new ArrayList<>();
    for (String name : BRACED) {
      held.add(a.get(name).acquire(ZERO));
      waiters.add(b.get(name).acquireAsync(PATIENCE));
    }
    awaitQueues(redis, BRACED.size());
    assertThat(b.holders()).extracting(Holder::name).containsExactlyInAnyOrderElementsOf(BRACED);

    for (int i = 0; i < BRACED.size(); i++) {
      assertThat(waiters.get(i)).isNotDone();
      held.get(i).close();
      waiters.get(i).get().close();
      assertThat(a.runOnce(BRACED.get(i), Instant.now(), () -> {})).isTrue();
    }
  }

  @Test
  void namespaceThatOpensAHashTagAndLeavesItIsRefused() {
    assertThatThrownBy(() -> open(redis, "namespace=app{"))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("namespace");
  }

  @Test
  void twoHundredNamesSurviveFiveLeases() throws Exception {
    LockFactory a = open(redis, "lease=" + SHORT_LEASE);
    LockFactory b = open(redis);
    List<CompletableFuture<Lease>> held =
        names(200).stream().map(name -> a.get(name).acquireAsync(PATIENCE)).toList();
    held.forEach(CompletableFuture::join);
    Thread.sleep(5 * SHORT_LEASE.toMillis());

    assertThat(held).allMatch(lease -> lease.join().isValid());
    assertThat(b.holders())
        .extracting(Holder::name)
        .containsExactlyInAnyOrderElementsOf(names(200));
    held.forEach(lease -> lease.join().close());
  }

  @Test
  void allTakesNamesOnEveryMasterOrNone() throws Exception {
    LockFactory a = open(redis);
    LockFactory b = open(redis);
    Lease inTheWay = hold(b.get("n33"));
    assertThat(a.all(names(60)).tryAcquire(MOMENT)).isEmpty();
    eventually(() -> assertThat(a.holders()).extracting(Holder::name).containsExactly("n33"));

    inTheWay.close();
    hold(a.all(names(60)));
    assertThat(b.holders()).extracting(Holder::name).containsExactlyInAnyOrderElementsOf(names(60));
    assertThat(redis.masters())
        .allMatch(master -> !master.server().list("KEYS", namespace + "n*").isEmpty());
  }
}
