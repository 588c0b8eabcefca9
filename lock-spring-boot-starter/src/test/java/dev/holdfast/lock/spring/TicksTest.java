package dev.holdfast.lock.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.support.CronExpression;

class TicksTest {
  static Ticks ticks(String start, Map<String, Object> schedule) {
    return Ticks.of(List.of(scheduled(schedule)), text -> text, Instant.parse(start));
  }

  static Scheduled scheduled(Map<String, Object> attributes) {
    return MergedAnnotation.of(Scheduled.class, attributes).synthesize();
  }

  @ParameterizedTest
  @CsvSource({
    "0 0 * * * *, UTC, 2027-03-01T10:00:00Z, 2027-03-01T10:00:00Z",
    "0 0 * * * *, UTC, 2027-03-01T10:40:00Z, 2027-03-01T10:00:00Z",
    "* * * * * *, UTC, 2027-03-01T10:00:00.700Z, 2027-03-01T10:00:00Z",
    "0 0 0 * * *, Asia/Kolkata, 2027-03-01T18:30:02Z, 2027-03-01T18:30:00Z",
    "0 0 0 * * *, Asia/Kolkata, 2027-03-01T18:00:00Z, 2027-02-28T18:30:00Z",
    "0 0 0 29 2 *, UTC, 2027-03-01T00:00:00Z, 2024-02-29T00:00:00Z",
    "* * * * 1 *, UTC, 2027-12-01T00:00:00Z, 2027-01-31T23:59:59Z",
    "@monthly, UTC, 2027-03-01T00:00:09Z, 2027-03-01T00:00:00Z"
  })
  void aFiringBelongsToTheLatestTick(String cron, String zone, Instant now, Instant tick) {
    assertThat(ticks("2020-06-01T00:00:00Z", Map.of("cron", cron, "zone", zone)).fire(now))
        .isEqualTo(tick);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0 30 2 * * *", "0 */20 * * * *", "0 0 1-3 * * *", "15 0 */2 * * *"})
  void ticksAreSpringsOwnAcrossChangesOfTheClock(String cron) {
    Random random = new Random(1);
    for (String start : List.of("2027-03-27T00:00:00Z", "2027-10-30T00:00:00Z")) {
      Ticks ticks = ticks(start, Map.of("cron", cron, "zone", "Europe/Berlin"));
      ZonedDateTime tick = Instant.parse(start).atZone(ZoneId.of("Europe/Berlin"));
      for (ZonedDateTime end = tick.plusDays(2); tick.isBefore(end); ) {
        tick = CronExpression.parse(cron).next(tick);
        assertThat(ticks.fire(tick.toInstant().plusMillis(random.nextInt(600_000))))
            .isEqualTo(tick.toInstant());
      }
    }
  }

  @Test
  void anEarlyFiringBelongsToTheTickThatIsAboutToCome() {
    Ticks daily = ticks("2027-03-01T12:00:00Z", Map.of("cron", "@daily", "zone", "UTC"));
    assertThat(daily.fire(Instant.parse("2027-03-01T23:59:59.900Z")))
        .isEqualTo("2027-03-02T00:00:00Z");
    assertThat(daily.fire(Instant.parse("2027-03-02T23:00:00Z"))).isEqualTo("2027-03-02T00:00:00Z");
    assertThat(daily.fire(Instant.parse("2027-03-02T23:59:58Z"))).isEqualTo("2027-03-03T00:00:00Z");
  }

  @Test
  void aFixedRateCountsFromTheEpochAndJitterAtTheEdgeLosesNoRun() {
    Ticks ticks = ticks("1970-01-01T00:00:00Z", Map.of("fixedRateString", "1s"));
    assertThat(
            Stream.of(1999, 3001, 3999, 4999, 6001)
                .map(now -> ticks.fire(Instant.ofEpochMilli(now)).toEpochMilli()))
        .containsExactly(1000L, 3000L, 4000L, 5000L, 6000L);
    assertThat(
            ticks("1970-01-01T00:00:00Z", Map.of("fixedRate", 5L, "timeUnit", TimeUnit.MINUTES))
                .fire(Instant.parse("2027-03-01T10:09:00Z")))
        .isEqualTo("2027-03-01T10:05:00Z");
  }

  @Test
  void severalSchedulesShareTheirTicks() {
    List<Scheduled> both =
        List.of(
            scheduled(Map.of("cron", "0 10 * * * *", "zone", "UTC")),
            scheduled(Map.of("fixedRateString", "PT1H")));
    Ticks ticks = Ticks.of(both, text -> text, Instant.EPOCH);
    assertThat(ticks.fire(Instant.parse("2027-03-01T10:05:00Z"))).isEqualTo("2027-03-01T10:00:00Z");
    assertThat(ticks.fire(Instant.parse("2027-03-01T10:10:01Z"))).isEqualTo("2027-03-01T10:10:00Z");
  }

  @Test
  void aFixedDelayOrADisabledCronHasNoTicks() {
    assertThat(ticks("2027-03-01T00:00:00Z", Map.of("fixedDelay", 5L))).isNull();
    assertThat(ticks("2027-03-01T00:00:00Z", Map.of("cron", "-"))).isNull();
  }
}
