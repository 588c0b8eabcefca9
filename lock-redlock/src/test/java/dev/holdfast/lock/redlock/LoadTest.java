package dev.holdfast.lock.redlock;

import dev.holdfast.lock.testkit.load.LoadChecks;
import org.junit.jupiter.api.Test;

class LoadTest {
  @Test
  void closedFactoriesLeakNothing() throws InterruptedException {
    try (Fleet fleet = new Fleet(3)) {
      LoadChecks.closedFactoriesLeakNothing(fleet.url() + "?timeout=20s&lease=2s", 8, 100);
    }
  }
}
