package dev.holdfast.lock.examples.shop;

import static dev.holdfast.lock.testkit.FreePorts.HOST;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.lock.testkit.FreePorts;
import dev.holdfast.lock.testkit.RedisServer;
import java.io.IOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.h2.tools.Server;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** The Spring jobs over HTTP. Subclasses change the backend's jar, and none of the settings. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class ShopJobs {
  private static final String BUSY = "409 Another request is doing this now";

  RedisServer redis;
  JdbcTemplate database;
  Shop first;
  Shop second;
  private Server h2;
  private long bothUp;

  /** Sets {@link #first} and {@link #second}. */
  abstract void startShops(List<String> settings) throws IOException;

  @BeforeAll
  void start() throws Exception {
    redis = RedisServer.start();
    h2 = Server.createTcpServer("-tcpPort", String.valueOf(FreePorts.reserve())).start();
    String name = "mem:" + getClass().getSimpleName();
    database =
        new JdbcTemplate(
            new DriverManagerDataSource("jdbc:h2:" + name + ";DB_CLOSE_DELAY=-1", "shop", ""));
    database.execute("runscript from 'classpath:schema.sql'");
    for (String table : List.of("logins", "users", "stock", "orders", "accounts")) {
      database.execute(
          "create trigger on_%s after insert, update on %s for each row call '%s'"
              .formatted(table, table, Checkpoint.OnWrite.class.getName()));
    }
    startShops(
        List.of(
            "--spring.datasource.url=jdbc:h2:tcp://%s:%d/%s".formatted(HOST, h2.getPort(), name),
            "--spring.datasource.username=shop",
            "--spring.data.redis.host=" + HOST,
            "--spring.data.redis.port=" + redis.port(),
            "--lock.timeout=10s",
            "--report.cron=* * * * * *"));
    first.awaitStart();
    second.awaitStart();
    // A first request loads many classes, which must not count against a test's fixed lease.
    race(2, (shop, i) -> shop.login("{\"phone\": \"warm-up-" + i + "\"}"));
    race(2, (shop, i) -> shop.post("/stock/warm-up/deduct"));
    bothUp = Instant.now().getEpochSecond();
  }

  @AfterAll
  void stop() {
    first.close();
    second.close();
    h2.stop();
    redis.close();
  }

  @Test
  void samePhoneIsRefusedAtOnceWhileOthersGoAhead() throws Exception {
    String phone = "{\"phone\": \"555-0100\"}";
    try (Checkpoint inside = Checkpoint.at("555-0100")) {
      CompletableFuture<String> login = first.login(phone);
      inside.awaitArrival();

      assertThat(second.login(phone).get()).isEqualTo(BUSY);
      assertThat(first.login(phone).get()).isEqualTo(BUSY);
      assertThat(second.login("{\"phone\": \"555-0101\"}").get()).isEqualTo("200");

      inside.open();
      assertThat(login.get()).isEqualTo("200");
    }
    assertThat(second.login(phone).get()).isEqualTo("200");
    assertThat(number("select count(*) from logins where phone = '555-0100'")).isEqualTo(2);
  }

  @Test
  void loginWithNoPhoneNeverRuns() throws Exception {
    assertThat(first.login("{}").get()).startsWith("400").contains("#loginRequest.phone", "null");
    assertThat(number("select count(*) from logins where phone is null")).isZero();
  }

  @Test
  void userUpdatesDoNotOverlapUnderEitherAnnotation() throws Exception {
    try (Checkpoint inside = Checkpoint.at(1)) {
      CompletableFuture<String> rename = first.post("/users/1/rename?name=renamed");
      inside.awaitArrival();

      assertThat(second.post("/users/2/rename?name=x").get()).isEqualTo(BUSY);
      assertThat(second.post("/users/2/anonymize").get()).isEqualTo(BUSY);

      inside.open();
      assertThat(rename.get()).isEqualTo("200");
    }
  }

  @Test
  void businessExceptionArrivesUnwrappedAndFreesTheLock() throws Exception {
    String missing = "404 java.util.NoSuchElementException: There is no user 9";
    assertThat(first.post("/users/9/rename?name=x").get()).isEqualTo(missing);
    assertThat(second.post("/users/9/anonymize").get()).isEqualTo(missing);
  }

  @Test
  void lateReleaseLeavesTheNextHoldersLockAlone() throws Exception {
    try (Checkpoint overdue = Checkpoint.at(3);
        Checkpoint next = Checkpoint.at(2)) {
      CompletableFuture<String> anonymize = first.post("/users/3/anonymize");
      overdue.awaitArrival();
      CompletableFuture<String> rename =
          await().atMost(60, SECONDS).until(() -> renameUntil(next), call -> !call.isDone());

      overdue.open();

      assertThat(anonymize.get()).isEqualTo("500 The lock ended before the work did");
      assertThat(first.post("/users/1/rename?name=x").get()).isEqualTo(BUSY);
      next.open();
      assertThat(rename.get()).isEqualTo("200");
    }
    assertThat(number("select count(*) from users where name = 'anonymous'")).isZero();
  }

  private CompletableFuture<String> renameUntil(Checkpoint inside) {
    CompletableFuture<String> call = second.post("/users/2/rename?name=next");
    await().atMost(60, SECONDS).until(() -> call.isDone() || inside.isReached());
    return call;
  }

  @Test
  void hundredRacingDeductionsTakeExactlyHundred() {
    assertThat(race(100, (shop, i) -> shop.post("/stock/tea/deduct"))).containsOnly("200 true");
    assertThat(number("select quantity from stock where item = 'tea'")).isEqualTo(50);
  }

  @Test
  void soDoHundredInsideTheirCallersTransactions() {
    assertThat(race(100, (shop, i) -> shop.post("/orders?item=rice"))).containsOnly("200 true");
    assertThat(number("select quantity from stock where item = 'rice'")).isEqualTo(50);
    assertThat(number("select count(*) from orders where item = 'rice'")).isEqualTo(100);
  }

  /** More orders wait for the lock than the pool has connections. */
  @Test
  void waitingOrdersLeaveAConnectionForTheHolder() {
    database.update("insert into stock values ('salt', 60)");

    assertThat(
            race(
                60,
                (shop, i) -> shop.post(i % 3 == 0 ? "/stock/salt/deduct" : "/orders?item=salt")))
        .containsOnly("200 true");
    assertThat(number("select quantity from stock where item = 'salt'")).isZero();
  }

  /** Opposite pairs deadlock if taken in argument order; overlapping ones defeat a joined name. */
  @Test
  void transfersInEveryDirectionKeepEachBalance() {
    List<String> routes = List.of("A&to=B", "B&to=A", "B&to=C", "C&to=B", "C&to=A", "A&to=C");
    List<Integer> amounts = List.of(1, 2, 3, 5, 4, 7);

    List<String> answers =
        race(
            60,
            (shop, i) ->
                shop.post(
                    "/transfers?from=" + routes.get(i % 6) + "&amount=" + amounts.get(i % 6)));

    assertThat(answers).containsOnly("200 true");
    assertThat(database.queryForList("select balance from accounts order by id", long.class))
        .containsExactly(80L, 110L, 110L);
  }

  /** Counts, since a busy machine can start a run in the second after its tick. */
  @Test
  @Order(Order.DEFAULT + 1)
  void eachCronTickRunsOnce() {
    List<Long> runs =
        await().atMost(60, SECONDS).until(this::reportSeconds, all -> all.size() >= 8);

    long ticks = runs.get(runs.size() - 1) - bothUp + 1;
    assertThat(runs)
        .as("one run a tick, and one begun before")
        .hasSizeLessThanOrEqualTo((int) ticks + 1);
  }

  private List<Long> reportSeconds() {
    return database
        .queryForList("select made_at from reports order by made_at", OffsetDateTime.class)
        .stream()
        .map(OffsetDateTime::toEpochSecond)
        .filter(time -> time >= bothUp)
        .toList();
  }

  private List<String> race(int count, BiFunction<Shop, Integer, CompletableFuture<String>> call) {
    List<CompletableFuture<String>> calls =
        IntStream.range(0, count)
            .mapToObj(i -> call.apply(i % 2 == 0 ? first : second, i))
            .toList();
    return calls.stream().map(CompletableFuture::join).toList();
  }

  long number(String query) {
    return database.queryForObject(query, long.class);
  }
}
