package dev.holdfast.lock.examples.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** One instance with lock-local in place of lock-redis, so that requests race as threads. */
class ShopOnLocalIT extends ShopJobs {
  @Override
  void startShops(List<String> settings) throws IOException {
    first = new Shop("local", settings);
    second = first;
  }

  @Test
  void locksStayInTheJvm() {
    assertThat(first.program.output()).contains("local: (this JVM only)");
    assertThat(redis.list("KEYS", "*")).isEmpty();
  }
}
