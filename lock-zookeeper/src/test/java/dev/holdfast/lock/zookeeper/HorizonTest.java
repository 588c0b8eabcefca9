package dev.holdfast.lock.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class HorizonTest {
  private static final long TIMEOUT = 1_200;
  private static final long IN_ENSEMBLE = 1L << 32;
  private final Horizon horizon = new Horizon();

  @Test
  void aStandaloneServerVouchesForTheWholeTimeout() {
    assertThat(horizon.afterWrite(5_000, 7, TIMEOUT)).isEqualTo(6_200);
  }

  @Test
  void aWriteAloneVouchesForLittle() {
    assertThat(horizon.afterWrite(5_000, IN_ENSEMBLE, TIMEOUT)).isEqualTo(5_100);
  }

  @Test
  void aNewConnectionCountsAtOnceButNotForEarlierWrites() {
    horizon.connectsAfter(4_990);
    assertThat(horizon.afterWrite(5_000, IN_ENSEMBLE, TIMEOUT)).isEqualTo(6_190);
    assertThat(horizon.afterWrite(4_000, IN_ENSEMBLE, TIMEOUT)).isEqualTo(4_100);
  }

  @Test
  void steadyHeartbeatsVouchForTwoThirds() {
    for (long time = 0; time < 5_000; time += TIMEOUT / Horizon.HEARTBEATS) {
      horizon.answered(time, time + 1);
    }
    assertThat(horizon.afterWrite(5_000, IN_ENSEMBLE, TIMEOUT)).isEqualTo(5_800);
  }

  /** Requests stall for almost the timeout, while a watch event keeps the connection open. */
  @Test
  void aWriteAfterAStallVouchesForNoMoreThanTheLastHeartbeat() {
    horizon.answered(4_000, 4_001);
    horizon.answered(4_100, 5_180);
    assertThat(horizon.afterWrite(5_190, IN_ENSEMBLE, TIMEOUT)).isEqualTo(4_000 + TIMEOUT);
  }

  /** A client pauses at random, and its follower is cut off right after each write. */
  @Test
  void neverOutlastsTheLeadersTimer() {
    Random random = new Random(1);
    long pingInterval = TIMEOUT / 4;
    long reported = 0;
    long heard = 0;
    for (int i = 0; i < 10_000; i++) {
      long now = heard + 1 + random.nextLong(random.nextInt(10) == 0 ? TIMEOUT * 2 / 3 : 100);
      if (now / pingInterval > heard / pingInterval) {
        reported = heard;
      }
      assertThat(horizon.afterWrite(now, IN_ENSEMBLE, TIMEOUT))
          .isLessThanOrEqualTo(reported + TIMEOUT);
      horizon.answered(now, now);
      heard = now;
    }
  }
}
