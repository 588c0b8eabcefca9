package dev.holdfast.lock.examples;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.holdfast.lock.LockLostException;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

/** The plain Java jobs, each run on two nodes that share nothing but files and the lock store. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Execution(CONCURRENT)
abstract class Jobs {
  static final Duration LEASE = Duration.ofSeconds(3);

  private List<Node> nodes;

  abstract Node startNode();

  @BeforeAll
  void startNodes() throws Exception {
    nodes = List.of(startNode(), startNode());
    assertThat(onBothNodes(2, i -> locks -> "open")).containsOnly("open");
  }

  @AfterAll
  void stopNodes() {
    nodes.forEach(Node::close);
  }

  @Test
  void fourWindowsSellEachTicketOnce(@TempDir File data) throws Exception {
    List<String> outcomes =
        onBothNodes(
            4,
            i ->
                locks -> {
                  startTogether(data, 4);
                  new TicketWindow(locks, table(data, "ledger"), "node" + i % 2)
                      .sellAll(ticket -> takePayment(data));
                  return "sold out";
                });

    List<String> ledger = table(data, "ledger").rows();
    assertThat(outcomes).containsOnly("sold out");
    assertThat(ledger.stream().map(row -> Integer.valueOf(row.split(",", 2)[0])))
        .containsExactlyElementsOf(IntStream.rangeClosed(1, 100).boxed().toList());
    assertThat(ledger.stream().map(row -> row.split(",", 2)[1])).contains("node0", "node1");
  }

  /** Slow until both nodes have sold, so that the sale outlasts the first turn of a cold one. */
  private static void takePayment(File data) {
    long sellers =
        table(data, "ledger").rows().stream().map(row -> row.split(",", 2)[1]).distinct().count();
    work(Duration.ofMillis(sellers < 2 ? 200 : 10));
  }

  @Test
  void fiftyRacingFirstLoginsMakeOneRow(@TempDir File data) throws Exception {
    List<String> outcomes =
        onBothNodes(
            50,
            i ->
                locks -> {
                  startTogether(data, 50);
                  return new Registration(locks, table(data, "users"))
                      .register("racer", () -> work(Duration.ofMillis(300)));
                });

    assertThat(table(data, "users").rows()).containsExactly("racer");
    assertThat(outcomes).containsOnlyOnce("REGISTERED").isSubsetOf("REGISTERED", "KNOWN", "BUSY");
  }

  @Test
  void registrationUnderTryLockOutlastsThreeLeases(@TempDir File data) throws Exception {
    Node.Task rival =
        locks -> new Registration(locks, table(data, "users")).registerSlowly("slow", () -> {});
    Future<String> slow =
        nodes
            .get(0)
            .submit(
                locks ->
                    new Registration(locks, table(data, "users"))
                        .registerSlowly("slow", () -> stall(data)));
    awaitRows(data, "stalled", 1);

    for (int halfLeases = 0; halfLeases < 7; halfLeases++) {
      work(LEASE.dividedBy(2));
      assertThat(result(nodes.get(1).submit(rival))).isEqualTo("BUSY");
    }
    table(data, "resumed").insert("");

    assertThat(result(slow)).isEqualTo("REGISTERED");
    assertThat(result(nodes.get(1).submit(rival))).isEqualTo("KNOWN");
    assertThat(table(data, "users").rows()).containsExactly("slow");
  }

  @Test
  void registrationThatOutlastsItsFixedLeaseIsToldAndWritesNothing(@TempDir File data)
      throws Exception {
    Node.Task rival =
        locks -> new Registration(locks, table(data, "users")).register("late", () -> {});
    Future<String> late =
        nodes
            .get(0)
            .submit(
                locks ->
                    new Registration(locks, table(data, "users"))
                        .register("late", () -> stall(data)));
    awaitRows(data, "stalled", 1);

    await()
        .atMost(60, SECONDS)
        .until(() -> result(nodes.get(1).submit(rival)), "REGISTERED"::equals);
    table(data, "resumed").insert("");

    assertThat(result(late)).startsWith(LockLostException.class.getName());
    assertThat(table(data, "users").rows()).containsExactly("late");
  }

  /** Opposite pairs deadlock if taken in argument order; overlapping ones defeat a joined name. */
  @Test
  void transfersInEveryDirectionKeepEachBalance(@TempDir File data) throws Exception {
    List<String> routes = List.of("AB", "BA", "BC", "CB", "CA", "AC");
    List<String> outcomes =
        onBothNodes(
            routes.size(),
            i ->
                locks -> {
                  String route = routes.get(i);
                  Bank bank = new Bank(locks, table(data, "balances"));
                  startTogether(data, routes.size());
                  for (int n = 0; n < 30 + i; n++) {
                    bank.transfer(route.substring(0, 1), route.substring(1), 1);
                  }
                  return "done";
                });

    assertThat(outcomes).containsOnly("done");
    // Replaying shows a lost update even where two of them cancel out.
    List<String> rows = table(data, "balances").rows();
    int[] balances = {100, 100, 100};
    for (int i = 0; i < rows.size(); i++) {
      char account = rows.get(i).charAt(0);
      balances[account - 'A'] += i % 2 == 0 ? -1 : 1;
      assertThat(rows.get(i)).isEqualTo(account + "=" + balances[account - 'A']);
    }
    assertThat(rows).hasSize(2 * IntStream.range(30, 36).sum());
    assertThat(balances).containsExactly(100, 100, 100);
  }

  private List<String> onBothNodes(int count, IntFunction<Node.Task> task) throws Exception {
    List<String> outcomes = new ArrayList<>();
    for (Future<String> outcome :
        IntStream.range(0, count).mapToObj(i -> nodes.get(i % 2).submit(task.apply(i))).toList()) {
      outcomes.add(result(outcome));
    }
    return outcomes;
  }

  private static String result(Future<String> outcome) throws Exception {
    return outcome.get(90, SECONDS);
  }

  private static Table table(File data, String name) {
    return new Table(Path.of(data.getPath(), name));
  }

  private static void startTogether(File data, int count) {
    table(data, "arrived").insert("");
    awaitRows(data, "arrived", count);
  }

  private static void stall(File data) {
    table(data, "stalled").insert("");
    awaitRows(data, "resumed", 1);
  }

  private static void awaitRows(File data, String name, int count) {
    await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollInterval(20, MILLISECONDS)
        .atMost(90, SECONDS)
        .until(() -> table(data, name).rows().size() >= count);
  }

  private static void work(Duration time) {
    for (long end = System.nanoTime() + time.toNanos(); end - System.nanoTime() > 0; ) {
      LockSupport.parkNanos(end - System.nanoTime());
    }
  }
}
