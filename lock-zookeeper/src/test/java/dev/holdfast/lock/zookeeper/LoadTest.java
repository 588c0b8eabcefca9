package dev.holdfast.lock.zookeeper;

import dev.holdfast.lock.testkit.load.LoadChecks;
import org.junit.jupiter.api.Test;

class LoadTest {
  @Test
  void closedFactoriesLeakNothing() throws InterruptedException {
    LoadChecks.closedFactoriesLeakNothing(Servers.SHARED.url() + "?timeout=20s", 8, 100);
  }
}
