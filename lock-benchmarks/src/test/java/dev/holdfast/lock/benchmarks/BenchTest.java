package dev.holdfast.lock.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.benchmarks.plan.Metric;
import dev.holdfast.lock.benchmarks.plan.Rows;
import dev.holdfast.lock.benchmarks.report.Results;
import dev.holdfast.lock.testkit.RedisServer;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchTest {
  private final StringWriter errors = new StringWriter();
  @TempDir Path out;

  @BeforeAll
  static void runBesideOtherBuilds() {
    System.setProperty("jmh.ignoreLock", "true");
  }

  @Test
  void runsOnTheUsersServerAndLeavesItsDataAndPasswordAlone() throws IOException {
    try (RedisServer redis =
        RedisServer.start("user bench on >s3cret ~holdfast-bench:* &* +@all")) {
      redis.call("SET", "precious", "1");
      String url = "redis://bench:s3cret@" + redis.address();

      assertThat(bench("--smoke --only holdfast --url " + url + " redis-hot")).isZero();

      assertThat(redis.list("KEYS", "*"))
          .filteredOn(key -> !key.startsWith("holdfast-bench:"))
          .containsExactly("precious");
    }
    for (Metric metric : List.of(Metric.THROUGHPUT, Metric.LONGEST, Metric.CLIENT_CPU)) {
      assertThat(Results.read(out).ours(Rows.named("redis-hot"), metric).orElseThrow().value())
          .isPositive();
    }
    assertThat(out.resolve("results.md")).content().contains("## redis-hot");
    try (Stream<Path> files = Files.walk(out)) {
      assertThat(files.filter(Files::isRegularFile))
          .allSatisfy(file -> assertThat(file).content(ISO_8859_1).doesNotContain("s3cret"));
    }
  }

  @Test
  void aFailedTrialOfOursFailsTheRunAndSaysWhy() {
    assertThat(bench("--smoke --only holdfast --url local:?colour=red local-1")).isOne();

    assertThat(out.resolve("results.md")).content().contains("holdfast failed", "colour");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "redis-l                                  | No row matches 'redis-l'",
        "--only redison                           | Choose from [holdfast, redisson",
        "--only curator redis                     | No chosen row is left",
        "--seconds 0                              | --seconds",
        "--prof nosuch local-1                    | nosuch",
        "--report                                 | no such results",
        "--list redis://:s3cret@host              | goes after --url",
        "--list --ulr=redis://:s3cret@host        | Unknown option",
        "--list --url redis://host?namespace=shop | Leave namespace out",
        "--list --url mysql://:s3cret@host        | scheme mysql",
      })
  void badArgumentsAreNamed(String arguments, String message) {
    assertThat(bench(arguments)).isEqualTo(2);
    assertThat(errors.toString()).contains(message).doesNotContain("s3cret");
  }

  private int bench(String arguments) {
    List<String> all = new ArrayList<>(List.of(arguments.split(" ")));
    all.addAll(List.of("--jvm=-XX:TieredStopAtLevel=1", "--out", out.toString()));
    return Bench.commandLine().setErr(new PrintWriter(errors)).execute(all.toArray(String[]::new));
  }
}
