package dev.holdfast.lock.zookeeper;

import static dev.holdfast.lock.testkit.Polling.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.Direction;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.zookeeper.ZooKeeperEnsemble;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.Test;

/** Lost replies and ended sessions. Curator's sessions last a minute, so nothing here expires. */
class SessionTest extends ZooKeeperTestBase {
  private final FaultProxy proxy = proxy();
  private final CuratorFramework client = curator(proxy.address());
  private final LockFactory locks = closing(ZooKeeperLocks.over(client, options));

  /** Ends the session in the client alone, as Curator does after a long disconnection. */
  private void giveUpSession() throws Exception {
    client.getZookeeperClient().getZooKeeper().getTestable().injectSessionExpiration();
  }

  private CompletableFuture<Lease> acquireWithoutHearingBack() throws Exception {
    // Not by taking a lock, whose clean-up could be the call that hangs, with ours behind it.
    Servers.INSPECTOR.create().forPath(root);
    proxy.drop(Direction.REPLIES);
    CompletableFuture<Lease> lease = locks.get("n").acquireAsync(PATIENCE);
    await().until(() -> tickets("n").size() == 1);
    return lease;
  }

  /** Healing alone would deliver a reply that the proxy had not yet come to. */
  private void loseTheReplyAndHeal() {
    proxy.cut();
    proxy.heal();
  }

  @Test
  void aLostCreateReplyLeavesOneNode() throws Exception {
    CompletableFuture<Lease> lease = acquireWithoutHearingBack();
    loseTheReplyAndHeal();
    lease.get(30, SECONDS);
    assertThat(tickets("n")).hasSize(1);
    lease.join().close();
    await().until(() -> Servers.nodesBelow(root).isEmpty());
  }

  @Test
  void aLostCreateReplyRemovesEveryNodeOfItsClaim() throws Exception {
    CompletableFuture<Lease> lease = acquireWithoutHearingBack();
    String landedLate = tickets("n").get(0).replaceFirst("[0-9]{10}$", "");
    Servers.INSPECTOR.create().withMode(CreateMode.EPHEMERAL_SEQUENTIAL).forPath(landedLate);
    loseTheReplyAndHeal();
    lease.get(30, SECONDS);
    assertThat(tickets("n")).hasSize(1);
    lease.join().close();
  }

  @Test
  void aNewSessionDeletesTheOldNodeAndNeverAdoptsIt() throws Exception {
    CompletableFuture<Lease> lease = acquireWithoutHearingBack();
    List<String> old = tickets("n");
    giveUpSession();
    loseTheReplyAndHeal();

    lease.get(30, SECONDS);
    assertThat(tickets("n")).hasSize(1).doesNotContainAnyElementsOf(old);
    assertThat(client.checkExists().forPath(tickets("n").get(0)).getEphemeralOwner())
        .isEqualTo(client.getZookeeperClient().getZooKeeper().getSessionId());
    lease.join().close();
  }

  @Test
  void aCancelledClaimsNodeGoesWithTheNextSession() throws Exception {
    acquireWithoutHearingBack().cancel(true);
    giveUpSession();
    loseTheReplyAndHeal();
    await().until(() -> Servers.nodesBelow(root).isEmpty());
  }

  @Test
  void anEndedSessionLosesItsHoldsAndQueuesItsWaitersAgain() throws Exception {
    Lease others = open().get("awaited").acquire(PATIENCE);
    Lease held = locks.get("held").acquire(PATIENCE);
    long token = held.fencingToken();
    CompletableFuture<Lease> waiter = locks.get("awaited").acquireAsync(PATIENCE);
    await().until(() -> tickets("awaited").size() == 2);

    giveUpSession();
    await().atMost(Duration.ofSeconds(5)).until(() -> !held.isValid());
    try (Lease again = locks.get("held").acquire(PATIENCE)) {
      assertThat(again.fencingToken()).isGreaterThan(token);
    }
    others.close();
    waiter.get(30, SECONDS).close();
    await().until(() -> Servers.nodesBelow(root).isEmpty());
  }

  @Test
  void aSessionShorterThanTheLeaseEndsTheHoldInTime() throws Exception {
    FaultProxy link = proxy();
    CuratorFramework brief =
        closing(Servers.start(Servers.curator(link.address()).sessionTimeoutMs(3_000)));
    LockFactory cutOff = closing(ZooKeeperLocks.over(brief, "lease=10m&namespace=" + namespace));
    Lease first = cutOff.get("n").acquire(PATIENCE);
    link.hold(Direction.BOTH);

    Lease second = locks.get("n").acquire(PATIENCE);
    assertThat(first.isValid()).isFalse();
    second.close();
    link.heal();
    cutOff.get("n").acquire(PATIENCE).close();
  }

  @Test
  void aHoldOutlivesARestartOfItsServer() throws Exception {
    ZooKeeperEnsemble server = closing(ZooKeeperEnsemble.start(1));
    LockFactory restarted = open(server.connectString(), "");
    Lease lease = restarted.get("n").acquire(PATIENCE);
    server.restart(0);
    restarted.get("other").acquire(PATIENCE).close();
    assertThat(open(server.connectString(), "").get("n").tryLock()).isFalse();
    lease.close();
  }
}
