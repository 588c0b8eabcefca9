package dev.holdfast.lock.local;

import dev.holdfast.lock.testkit.load.LoadChecks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;

class LoadTest {
  @Test
  @EnabledForJreRange(minVersion = 21, disabledReason = "Virtual threads came with Java 21")
  void virtualThreadsTakeTurns() throws InterruptedException {
    LoadChecks.virtualThreadsTakeTurns("local:");
  }

  @Test
  void closedFactoriesLeakNothing() throws InterruptedException {
    LoadChecks.closedFactoriesLeakNothing("local:", 200, 1_000);
  }
}
