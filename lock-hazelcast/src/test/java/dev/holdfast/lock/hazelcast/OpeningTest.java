package dev.holdfast.lock.hazelcast;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.hazelcast.client.config.ClientNetworkConfig;
import com.hazelcast.core.HazelcastInstance;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.testkit.Direction;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.FreePorts;
import dev.holdfast.lock.testkit.hazelcast.HazelcastCluster;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpeningTest {
  private static HazelcastCluster cluster;

  @BeforeAll
  static void startCluster() {
    cluster = HazelcastCluster.start(1, config -> config.setClusterName("shop"));
  }

  @AfterAll
  static void stopCluster() {
    try {
      await("closed factories to disconnect")
          .until(cluster.member(0).getClientService()::getConnectedClients, Collection::isEmpty);
    } finally {
      cluster.close();
    }
  }

  @Test
  @Execution(CONCURRENT)
  void aUrlAndAMemberShareLocksAndTheMemberStaysOpen() throws InterruptedException {
    HazelcastInstance member = cluster.member(0);
    try (LockFactory own = HazelcastLocks.over(member, "timeout=30s");
        LockFactory byUrl = LockFactory.open(cluster.url() + "?cluster=shop&timeout=30s");
        Lease lease = own.get("shared").acquire(Duration.ZERO)) {
      assertThat(byUrl.get("shared").tryAcquire(Duration.ZERO)).isEmpty();
      assertThat(lease.isValid()).isTrue();
    }
    assertThat(member.getLifecycleService().isRunning()).isTrue();
  }

  @Test
  @Execution(CONCURRENT)
  void oneLivingAddressIsEnough() {
    String url = "%s,%s?cluster=shop&timeout=30s".formatted(cluster.url(), unusedAddress());
    try (LockFactory locks = LockFactory.open(url)) {
      assertThat(locks.get("free").isLocked()).isFalse();
    }
  }

  @Test
  @Execution(CONCURRENT)
  void aWrongClusterNameIsNamed() {
    assertThatThrownBy(() -> LockFactory.open(cluster.url() + "?timeout=30s"))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContainingAll("'dev'", "?cluster=", cluster.addresses().get(0));
  }

  @Test
  @Execution(CONCURRENT)
  void aClosedPortIsNamed() {
    String address = unusedAddress();

    assertThatThrownBy(() -> LockFactory.open("hazelcast://" + address + "?timeout=300ms"))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContainingAll(address, "300 ms");
  }

  @Test
  @Execution(CONCURRENT)
  void aSilentMemberIsNamed() {
    try (FaultProxy proxy = FaultProxy.to(cluster.port(0))) {
      proxy.drop(Direction.BOTH);

      assertThatThrownBy(
              () -> LockFactory.open("hazelcast://" + proxy.address() + "?cluster=shop&timeout=1s"))
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining(proxy.address());
      proxy.heal();
      await("the client to stay away").during(ofSeconds(1)).until(() -> proxy.connections() == 0);
    }
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @CsvSource({
    "hazelcast://admin:secret@%s, no user or password",
    "hazelcast://%s/shop, ?cluster=",
    "hazelcast://%s?cluster=, is empty",
    "hazelcast://%s?clusterName=shop, 'clusterName'",
    "hazelcast://, names no host"
  })
  void aWrongUrlSaysWhatToDo(String url, String advice) {
    assertThatThrownBy(() -> LockFactory.open(url.replace("%s", cluster.addresses().get(0))))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining(advice)
        .hasMessageNotContaining("secret");
  }

  @Test
  @Execution(CONCURRENT)
  void aClusterNameMakesNoSenseWithOwnInstance() {
    assertThatThrownBy(() -> HazelcastLocks.over(cluster.member(0), "cluster=shop"))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("'cluster'");
  }

  @Test
  @Execution(CONCURRENT)
  void theClientLooksNowhereButAtTheUrlsAddresses() {
    List<String> addresses = cluster.addresses();

    ClientNetworkConfig network =
        Connection.config(addresses, "shop", ofSeconds(2)).getNetworkConfig();

    assertThat(network.getAddresses()).isEqualTo(addresses);
    assertThat(network.getAutoDetectionConfig().isEnabled()).isFalse();
    assertThat(network.getCloudConfig().isEnabled()).isFalse();
    assertThat(network.getDiscoveryConfig().isEnabled()).isFalse();
  }

  private static String unusedAddress() {
    return FreePorts.HOST + ":" + FreePorts.reserve();
  }
}
