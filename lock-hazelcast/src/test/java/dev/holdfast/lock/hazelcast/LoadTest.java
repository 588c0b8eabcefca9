package dev.holdfast.lock.hazelcast;

import dev.holdfast.lock.testkit.hazelcast.HazelcastCluster;
import dev.holdfast.lock.testkit.load.LoadChecks;
import org.junit.jupiter.api.Test;

class LoadTest {
  @Test
  void closedFactoriesLeakNothing() throws InterruptedException {
    try (HazelcastCluster cluster = HazelcastCluster.start(1)) {
      LoadChecks.closedFactoriesLeakNothing(cluster.url() + "?timeout=20s", 5, 50);
    }
  }
}
