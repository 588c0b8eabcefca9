package dev.holdfast.lock.examples.shop;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/** Two instances on one Redis, the second with a late timer. */
class ShopOnRedisIT extends ShopJobs {
  @Override
  void startShops(List<String> settings) throws IOException {
    first = new Shop("redis", settings);
    second = new Shop("redis", settings, "--spring.main.sources=" + LateTimer.class.getName());
  }

  @Test
  void loginLockHasItsNameAndLeaseInRedis() throws Exception {
    try (Checkpoint inside = Checkpoint.at("555-0199")) {
      var login = first.login("{\"phone\": \"555-0199\"}");
      inside.awaitArrival();

      assertThat((Long) redis.call("PTTL", "lock:login_lock:555-0199")).isBetween(1L, 10_000L);

      inside.open();
      assertThat(login.get()).isEqualTo("200");
    }
  }

  @Test
  @Order(Order.DEFAULT + 2)
  void lateInstanceTakesOverTheCronJob() {
    first.close();
    database.update("delete from reports");

    await()
        .atMost(60, SECONDS)
        .until(() -> number("select count(*) from reports where port = " + second.port) > 0);
  }
}
