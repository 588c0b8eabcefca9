package dev.holdfast.lock.benchmarks.jmh;

import dev.holdfast.lock.benchmarks.contenders.Contender;
import dev.holdfast.lock.benchmarks.plan.Row;
import dev.holdfast.lock.benchmarks.plan.Rows;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What one trial measures.
 *
 * @param run begins each name, so that no trial meets what another left behind
 */
record Subject(Row row, Contender contender, String url, String run) {
  static Subject of(String rowName, String contenderName, int threads) throws IOException {
    Row row = Rows.named(rowName);
    Contender contender = Contender.named(contenderName);
    if (!row.contenders().contains(contender)) {
      throw new IllegalArgumentException(rowName + " is run by " + row.contenders() + " only.");
    }
    if (threads != row.threads()) {
      throw new IllegalArgumentException(rowName + " needs -t " + row.threads() + ".");
    }
    String run = "%06x".formatted(ThreadLocalRandom.current().nextInt(1 << 24));
    return new Subject(row, contender, Stage.url(row), run);
  }

  @Override
  public String toString() {
    return row.name() + " " + contender;
  }
}
