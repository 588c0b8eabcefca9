package dev.holdfast.lock.zookeeper;

import static dev.holdfast.lock.testkit.Polling.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.Direction;
import dev.holdfast.lock.testkit.zookeeper.ZooKeeperEnsemble;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.junit.jupiter.api.Test;

/** Three servers, one of which fails. */
class EnsembleTest extends ZooKeeperTestBase {
  @Test
  void aHoldAndItsWaiterOutliveTheLeader() throws Exception {
    ZooKeeperEnsemble servers = closing(ZooKeeperEnsemble.start(3));
    LockFactory a = open(servers.connectString(), "");
    Lease first = a.get("n").acquire(PATIENCE);
    long token = first.fencingToken();
    CompletableFuture<Lease> waiter =
        open(servers.connectString(), "").get("n").acquireAsync(PATIENCE.multipliedBy(2));

    servers.kill(servers.leader());
    a.get("other").acquire(PATIENCE).close();
    assertThat(first.isValid()).isTrue();
    assertThat(waiter).isNotDone();
    first.close();
    try (Lease second = waiter.get(30, SECONDS)) {
      assertThat(second.fencingToken()).isGreaterThan(token);
    }
  }

  /** Pings are as far apart as default servers allow, so the leader's news is at its oldest. */
  @Test
  void aHolderOnACutOffFollowerIsInvalidBeforeTheNextGrant() throws Exception {
    ZooKeeperEnsemble servers = closing(ZooKeeperEnsemble.start(3, Duration.ofSeconds(2)));
    int leader = servers.leader();
    int follower = (leader + 1) % 3;
    CuratorFramework reader = curator(servers.address(follower));
    LockFactory rival = open(servers.address(leader), "");
    LockFactory cutOff = open(servers.address(follower), "lease=4s");
    Lease first = cutOff.get("n").acquire(PATIENCE);
    await().during(Duration.ofSeconds(4)).until(first::isValid);
    CompletableFuture<Boolean> validAtNextGrant =
        rival
            .get("n")
            .acquireAsync(PATIENCE)
            .thenApply(
                second -> {
                  boolean valid = first.isValid();
                  var unused = second.closeAsync();
                  return valid;
                });

    servers.uplink(follower).hold(Direction.BOTH);
    await().until(() -> !first.isValid());
    assertThat(reader.getChildren().forPath(root + "/n")).as("it still reads").isNotEmpty();
    assertThat(validAtNextGrant.get(30, SECONDS)).isFalse();

    servers.uplink(follower).heal();
    cutOff.get("n").acquire(PATIENCE).close();
  }
}
