package dev.holdfast.lock.zookeeper;

import static dev.holdfast.lock.testkit.Polling.await;
import static dev.holdfast.lock.zookeeper.Servers.INSPECTOR;
import static dev.holdfast.lock.zookeeper.Servers.SHARED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.testkit.Direction;
import dev.holdfast.lock.testkit.FaultProxy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.imps.DefaultACLProvider;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.data.ACL;
import org.junit.jupiter.api.Test;

/** Opening from a URL and over an application's client, and closing again. */
class OpeningTest extends ZooKeeperTestBase {
  @Test
  void namesAServerThatRefusesOrIsSilent() {
    FaultProxy refusing = proxy();
    refusing.refuse();
    FaultProxy silent = proxy();
    silent.hold(Direction.BOTH);
    for (FaultProxy server : List.of(refusing, silent)) {
      assertThatThrownBy(
              () -> LockFactory.open("zookeeper://" + server.address() + "?timeout=300ms"))
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContainingAll(server.address(), "300 ms");
    }
  }

  @Test
  void refusesAMissingOrMalformedChroot() {
    assertThatThrownBy(() -> open(SHARED.connectString() + root, ""))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("chroot " + root + " does not exist");
    assertThatThrownBy(() -> open(SHARED.connectString() + "/a/../b", ""))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("no ZooKeeper path");
  }

  @Test
  void makesAChrootAgainThatWentAfterOpening() throws Exception {
    INSPECTOR.create().forPath(root);
    LockFactory locks = open(SHARED.connectString() + root, "");
    INSPECTOR.delete().forPath(root);
    try (Lease lease = locks.get("n").acquire(PATIENCE)) {
      assertThat(lease.fencingToken()).isPositive();
      assertThat(tickets(namespace + "/n")).hasSize(1);
    }
  }

  @Test
  void refusesCredentialsUnknownOptionsAndAStoppedClient() {
    assertThatThrownBy(() -> open("me:secret@" + SHARED.connectString(), ""))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("ZooKeeperLocks.over")
        .hasMessageNotContaining("secret");
    assertThatThrownBy(() -> ZooKeeperLocks.over(INSPECTOR, "replicas=1"))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("replicas");
    assertThatThrownBy(() -> ZooKeeperLocks.over(Servers.curator(SHARED.connectString()).build()))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("not running");
  }

  @Test
  void usesTheClientsNamespaceAndAcls() throws Exception {
    CuratorFramework client =
        closing(
            Servers.start(
                Servers.curator(SHARED.connectString())
                    .namespace(namespace + "/app")
                    .authorization("digest", "me:secret".getBytes(UTF_8))
                    .aclProvider(
                        new DefaultACLProvider() {
                          @Override
                          public List<ACL> getAclForPath(String path) {
                            return ZooDefs.Ids.CREATOR_ALL_ACL;
                          }
                        })));
    LockFactory locks = closing(ZooKeeperLocks.over(client, "timeout=20s"));
    LockFactory outsider =
        closing(ZooKeeperLocks.over(INSPECTOR.usingNamespace(namespace + "/app"), "timeout=20s"));
    try (Lease lease = locks.get("n").acquire(PATIENCE)) {
      String ticket = "/lock:/n/" + locks.holders().get(0).grant();
      assertThat(client.getACL().forPath(ticket))
          .extracting(acl -> acl.getId().getScheme())
          .containsExactly("digest");
      for (String name : List.of("n", "free")) {
        assertThatThrownBy(() -> outsider.get(name).acquire(PATIENCE))
            .isInstanceOf(LockConfigurationException.class)
            .hasMessageContaining("denies this client access");
      }
      assertThat(lease.isValid()).isTrue();
    }
    assertThat(locks.runOnce("job", Instant.EPOCH, () -> {})).isTrue();
  }

  @Test
  void anUnfinishedHoldEndsAtItsTimeThoughTheClientLivesOn() throws Exception {
    CuratorFramework client = curator(SHARED.connectString());
    LockFactory rival = open();
    LockFactory locks = ZooKeeperLocks.over(client, "lease=6s&timeout=1s&namespace=" + namespace);
    long start = System.nanoTime();
    Lease unfinished = locks.get("n").acquire(PATIENCE);
    locks.close();
    assertThat(unfinished.isValid()).isFalse();

    rival.get("n").acquire(PATIENCE).close();
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofSeconds(6));
    assertThat(client.checkExists().forPath("/")).isNotNull();
  }

  @Test
  void anUnfinishedHoldEndsAfterAnOutageThatCoversItsTime() throws Exception {
    FaultProxy proxy = proxy();
    CuratorFramework client = curator(proxy.address());
    long session = client.getZookeeperClient().getZooKeeper().getSessionId();
    LockFactory locks = ZooKeeperLocks.over(client, "lease=2s&timeout=1s&namespace=" + namespace);
    locks.get("n").acquire(PATIENCE);
    proxy.refuse();
    locks.close();
    await().during(Duration.ofSeconds(3)).until(() -> tickets("n").size() == 1);

    proxy.heal();
    await().until(() -> tickets("n").isEmpty());
    assertThat(client.getZookeeperClient().getZooKeeper().getSessionId()).isEqualTo(session);
  }

  @Test
  void closingTheClientUnderAHolderTellsIt() throws Exception {
    CuratorFramework client = curator(SHARED.connectString());
    LockFactory locks = ZooKeeperLocks.over(client, "lease=10m&timeout=2s&namespace=" + namespace);
    Lease lease = closing(locks).get("n").acquire(PATIENCE);
    client.close();
    await().atMost(Duration.ofSeconds(10)).until(() -> !lease.isValid());
  }
}
