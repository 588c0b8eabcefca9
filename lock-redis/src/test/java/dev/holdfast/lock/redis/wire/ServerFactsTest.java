package dev.holdfast.lock.redis.wire;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ServerFactsTest {
  /** Returns the age that a client sees, in ms, to within the time that it took to ask. */
  private static long ageAt(int uptimeSeconds, long serverMicros) {
    long before = System.nanoTime();
    ServerFacts facts =
        ServerFacts.parse(
            "uptime_in_seconds:" + uptimeSeconds + "\r\nserver_time_usec:" + serverMicros);
    return NANOSECONDS.toMillis(before - facts.startedBy());
  }

  /** Or a client that came in the first second would be granted while later ones are refused. */
  @Test
  void everyClientDatesTheStartToTheEndOfItsSecond() {
    assertThat(ageAt(0, 70_100_000)).isLessThanOrEqualTo(-900);
    assertThat(ageAt(600, 670_100_000)).isBetween(540_000L, 599_100L);
  }
}
