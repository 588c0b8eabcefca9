package dev.holdfast.lock.benchmarks.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdfast.lock.benchmarks.contenders.Contender;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowsTest {
  @Test
  void theDefaultRunHasATargetForEachRowAndTheFullRunHasEveryTarget() {
    List<Row> targeted = Rows.all().stream().filter(row -> !Rows.targets(row).isEmpty()).toList();

    assertThat(Rows.select(List.of(), false))
        .isSubsetOf(targeted)
        .contains(Rows.named("redis-1"))
        .doesNotContain(Rows.named("redis-fair-hot"));

    assertThat(Rows.select(List.of(), true))
        .containsAll(targeted)
        .contains(Rows.named("redis-zipf"));
  }

  @Test
  void aNameChoosesItsRowAlone() {
    assertThat(select("redis-1")).containsExactly("redis-1");
    assertThat(select(" Redis-Hot")).containsExactly("redis-hot");
    assertThat(select("hazelcast-read-64-rtt")).containsExactly("hazelcast-read-64-rtt");
  }

  @Test
  void wordsMatchWithinTheRunUnlessItHasNoSuchRow() {
    assertThat(select("hazelcast")).containsExactly("hazelcast-1", "hazelcast-64", "hazelcast-hot");
    assertThat(select("redlock*1*")).containsExactly("redlock-1", "redlock-try-1-frozen");
    assertThat(select("cluster")).containsExactly("cluster-1", "cluster-64");
  }

  @Test
  void aFilterThatMatchesNothingIsAnError() {
    for (String filter : List.of("redi", "redlock-fair-1", "(")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> select(filter))
          .withMessageContainingAll(filter, "--list");
    }
  }

  @Test
  void everyTargetAgainstPeersHasOne() {
    assertThat(Rows.all())
        .filteredOn(row -> Rows.targets(row).stream().anyMatch(Target.Lead.class::isInstance))
        .isNotEmpty()
        .allSatisfy(row -> assertThat(row.peers()).isNotEmpty().doesNotContain(Contender.BY_HAND));
  }

  private static List<String> select(String filter) {
    return Rows.select(List.of(filter), false).stream().map(Row::name).toList();
  }
}
