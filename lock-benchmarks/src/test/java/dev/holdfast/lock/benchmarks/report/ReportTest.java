package dev.holdfast.lock.benchmarks.report;

import static dev.holdfast.lock.benchmarks.contenders.Contender.BY_HAND;
import static dev.holdfast.lock.benchmarks.contenders.Contender.HOLDFAST;
import static dev.holdfast.lock.benchmarks.contenders.Contender.REDISSON;
import static dev.holdfast.lock.benchmarks.contenders.Contender.REDISSON_REDLOCK;
import static dev.holdfast.lock.benchmarks.contenders.Contender.SPRING_PUBSUB;
import static dev.holdfast.lock.benchmarks.contenders.Contender.SPRING_SPIN;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.Gson;
import dev.holdfast.lock.benchmarks.contenders.Contender;
import dev.holdfast.lock.benchmarks.plan.Estimate;
import dev.holdfast.lock.benchmarks.plan.Metric;
import dev.holdfast.lock.benchmarks.plan.Rows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  @TempDir Path directory;

  @Test
  void comparesWithTheBestPeer() throws IOException {
    rate("redis-1", HOLDFAST, 9000);
    rate("redis-1", REDISSON, 3000);
    rate("redis-1", SPRING_SPIN, 5000);
    rate("redis-1", SPRING_PUBSUB, 4000);

    assertThat(summary("redis-1"))
        .containsExactly("redis-1|9,000|5,000 (spring-spin)|1.8x|2x the best peer|1.8x|MISSED");
  }

  @Test
  void saysWhenAVerdictRestsOnNoiseOrOnTooFewPeers() throws IOException {
    rate("redis-1", HOLDFAST, 9000, 10_000, 11_000);
    rate("redis-1", REDISSON, 4500);

    assertThat(summary("redis-1").get(0))
        .endsWith("|2.22x ±25%|met, within the margin, without every peer");
  }

  @Test
  void marginsAreStudentsAndTheLongestWaitIsNotAveraged() throws IOException {
    trial("redis-1", HOLDFAST, List.of(90, 100, 110), Map.of(Metric.LONGEST, List.of(1, 50, 3)));
    Results results = Results.read(directory);

    Estimate rate = results.ours(Rows.named("redis-1"), Metric.THROUGHPUT).orElseThrow();
    assertThat(rate.error()).isCloseTo(4.303 * 10 / Math.sqrt(3), within(0.01));
    assertThat(results.ours(Rows.named("redis-1"), Metric.LONGEST)).contains(new Estimate(50, 0));
  }

  @Test
  void judgesWaitsWithoutTheSpinLockAndThroughputByTheCommonWindow() throws IOException {
    hot(HOLDFAST, 30_000, 8000, 0.4);
    hot(REDISSON, 3000, 40_000, 0.7);
    hot(SPRING_SPIN, 5000, 100, 0.01);
    hot(SPRING_PUBSUB, 2000, 32_000, 0.6);

    assertThat(summary("redis-hot"))
        .containsExactly(
            "redis-hot|30,000|5,000 (spring-spin)|6x|5x the best peer|6x|met",
            "||||p99 wait 3x shorter|4x|met",
            "||||share ≥ 0.5|0.4|MISSED");
    assertThat(new Charts(Results.read(directory)).write(directory))
        .allSatisfy(chart -> assertThat(chart).isNotEmptyFile())
        .map(chart -> chart.getFileName().toString())
        .containsExactly("lead.png", "redis-throughput.png", "redis-waits.png");
  }

  @Test
  void aFrozenMasterIsJudgedAgainstOurHealthyRate() throws IOException {
    String frozen = "redlock-try-1-frozen";
    rate(frozen, HOLDFAST, 3000);
    fail(frozen, REDISSON_REDLOCK, "refused after 6 s");
    assertThat(summary(frozen).get(0)).endsWith("|not measured");

    rate("redlock-1", HOLDFAST, 4000);
    assertThat(summary(frozen))
        .containsExactly(
            frozen + "|3,000|failed (redisson-redlock)||0.8x our redlock-1|0.75x|MISSED");
    assertThat(new Report(Results.read(directory)).document())
        .contains("redisson-redlock failed: refused after 6 s");
  }

  @Test
  void theAnnotationIsJudgedByTheTimeThatItAdds() throws IOException {
    rate("local-annotation-1", HOLDFAST, 2_000_000);
    rate("local-annotation-1", BY_HAND, 10_000_000);

    assertThat(summary("local-annotation-1").get(0)).endsWith("|adds ≤ 1 µs|0.4 µs|met");
  }

  @Test
  void anUpperLimitIsMetOnlyAtOrBelowIt() throws IOException {
    trial("redis-renewed", HOLDFAST, List.of(1), Map.of(Metric.LOST, List.of(0)));
    trial("redis-held", HOLDFAST, List.of(1), Map.of(Metric.BYTES_PER_LOCK, List.of(501)));

    assertThat(summary("redis-renewed").get(0)).endsWith("|0|met");
    assertThat(summary("redis-held").get(0)).endsWith("|501|MISSED");
  }

  @Test
  void ourOwnFailureMeetsNoTarget() throws IOException {
    rate("redis-1", REDISSON, 3000);
    fail("redis-1", HOLDFAST, "Exclusion broken");

    assertThat(summary("redis-1").get(0)).startsWith("redis-1|failed|").endsWith("|FAILED");
  }

  private List<String> summary(String row) throws IOException {
    return new Report(Results.read(directory))
        .summary(List.of(Rows.named(row)))
        .lines()
        .skip(2)
        .map(line -> line.replaceAll(" *\\| *", "|").replaceAll("^\\||\\|$", ""))
        .toList();
  }

  private void hot(Contender contender, int rate, int p99, double share) throws IOException {
    trial(
        "redis-hot",
        contender,
        List.of(1),
        Map.of(
            Metric.THROUGHPUT, List.of(rate),
            Metric.P50, List.of(10),
            Metric.P99, List.of(p99),
            Metric.P999, List.of(2 * p99),
            Metric.LONGEST, List.of(3 * p99),
            Metric.SHARE, List.of(share)));
  }

  private void rate(String row, Contender contender, Integer... samples) throws IOException {
    trial(row, contender, List.of(samples), Map.of());
  }

  private void fail(String row, Contender contender, String reason) throws IOException {
    Files.writeString(Results.failureFile(directory, Rows.named(row), contender), reason);
  }

  private void trial(String row, Contender contender, List<?> rates, Map<Metric, List<?>> others)
      throws IOException {
    var secondary =
        others.entrySet().stream()
            .collect(toMap(other -> other.getKey().key(), other -> samples(other.getValue())));
    var trial =
        Map.of(
            "params", Map.of("row", row, "contender", contender.toString()),
            "primaryMetric", samples(rates),
            "secondaryMetrics", secondary);
    Path file = Results.jsonFile(directory, Rows.named(row), contender);
    Files.createDirectories(file.getParent());
    Files.writeString(file, new Gson().toJson(List.of(trial)));
  }

  private static Map<String, ?> samples(List<?> values) {
    return Map.of("rawData", List.of(values));
  }
}
