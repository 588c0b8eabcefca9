package dev.holdfast.lock.redlock;

import static dev.holdfast.lock.redlock.Fleet.PATIENCE;
import static dev.holdfast.lock.redlock.Fleet.has;
import static dev.holdfast.lock.testkit.Polling.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.ThreadCensus;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RedissonClient;

/** URLs and clients, right and wrong. */
@FleetTest
class OpeningTest {
  @AutoClose private final Fleet fleet = new Fleet(3);

  private String address(int master) {
    return fleet.master(master).address();
  }

  private static void assertRefused(Stream<String> addresses, String... words) {
    assertThatThrownBy(() -> LockFactory.open(Fleet.url(addresses) + "?timeout=10s"))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContainingAll(words);
  }

  @Test
  void refusesTooFewMastersAndOneThatIsListedTwice() {
    assertRefused(Stream.of(address(0), address(1)), "at least three", "given 2");
    assertRefused(Stream.of(address(0), address(1), address(0)), "twice", address(0));
    String alias = fleet.proxies().get(0).address();
    assertRefused(Stream.of(address(0), address(1), alias), "twice", address(0), alias);

    RedissonClient client = fleet.client(Fleet.clientConfig(fleet.master(0)));
    assertThatThrownBy(() -> RedLocks.over(List.of(client))).hasMessageContaining("at least three");
    assertThatThrownBy(() -> RedLocks.over(List.of(client, client, client)))
        .hasMessageContaining("twice");
  }

  @Test
  void secondNameThatConnectsLateGetsNoVote() throws Exception {
    FaultProxy alias = fleet.proxies().get(0);
    alias.refuse();
    String url = Fleet.url(Stream.of(address(0), address(1), alias.address()));
    Lock lock = fleet.own(LockFactory.open(url + "?lease=3s&timeout=10s")).get("n");
    lock.acquire(PATIENCE).close();

    fleet.master(1).kill();
    alias.heal();
    assertThatThrownBy(() -> lock.acquire(PATIENCE))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("twice");
  }

  @Test
  void strategyIsRedLockOrMultiLock() {
    assertThat(fleet.open("strategy=redlock").capabilities())
        .isEqualTo(fleet.open("").capabilities())
        .isNotEmpty();
    assertThat(fleet.open("strategy=MultiLock").capabilities()).isEmpty();
    assertThatThrownBy(() -> fleet.open("strategy=paxos"))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContainingAll("paxos", "redlock or multilock");
  }

  @Test
  void needsAMajorityToOpen() {
    fleet.master(0).kill();
    fleet.master(2).kill();
    assertThatThrownBy(() -> fleet.open(""))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContainingAll(address(0), address(2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"redlock", "multilock"})
  void urlPasswordGoesToEveryMasterAndIntoNoMessage(String strategy) throws Exception {
    fleet.masters.forEach(master -> master.call("CONFIG", "SET", "requirepass", "sesame"));
    String url = fleet.url() + "/2?lease=3s&timeout=10s&strategy=" + strategy;
    fleet.own(LockFactory.open(url.replace("//", "//:sesame@"))).get("n").acquire(PATIENCE).close();
    assertThatThrownBy(() -> LockFactory.open(url.replace("//", "//:barley@")))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("password")
        .hasMessageNotContaining("barley");
  }

  @ParameterizedTest
  @ValueSource(strings = {"redlock", "multilock"})
  void ownClientsKeepTheirPasswordsAndStayOpen(String strategy) throws Exception {
    List<RedissonClient> clients =
        fleet.masters.stream()
            .map(
                master -> {
                  String password = "secret" + master.port();
                  master.call("CONFIG", "SET", "requirepass", password);
                  return fleet.client(Fleet.clientConfig(master).setPassword(password));
                })
            .toList();
    try (LockFactory locks = RedLocks.over(clients, "lease=3s&timeout=10s&strategy=" + strategy);
        Lease lease = locks.get("n").acquire(PATIENCE)) {
      eventually(() -> assertThat(clients).allMatch(each -> each.getLock("lock:n").isLocked()));
    }
    eventually(() -> assertThat(clients).noneMatch(each -> each.getLock("lock:n").isLocked()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"redlock", "multilock"})
  void lazyClientsStartWithAMinorityDownAndTakeItInLater(String strategy) throws Exception {
    fleet.master(1).kill();
    List<RedissonClient> clients =
        fleet.masters.stream()
            .map(master -> fleet.client(Fleet.clientConfig(master).setLazyInitialization(true)))
            .toList();
    LockFactory locks =
        fleet.own(RedLocks.over(clients, "lease=3s&timeout=10s&strategy=" + strategy));
    locks.get("before").acquire(PATIENCE).close();

    fleet.master(1).restart();
    fleet.master(0).kill();
    try (Lease lease = locks.get("after").acquire(PATIENCE)) {
      assertThat(has(fleet.master(1), "after")).isTrue();
    }
  }

  @Test
  void factoryOnFiveMastersRunsAtMostSixThreads() throws Exception {
    Fleet five = RedLockContract.FIVE;
    ThreadCensus census = new ThreadCensus();
    List<String> atWork =
        census.watch(
            () -> {
              try (LockFactory locks =
                  LockFactory.open(five.url() + "?namespace=threads:&timeout=10s")) {
                Lease held = locks.readWrite("n").readLock().acquire(PATIENCE);
                CompletableFuture<Lease> waiter = locks.get("n").acquireAsync(PATIENCE);
                eventually(
                    () ->
                        assertThat(five.leftovers("threads:"))
                            .anyMatch(key -> key.contains("queue")));
                held.close();
                waiter.join().close();
                return census.threads();
              }
            });
    assertThat(atWork)
        .anyMatch(name -> name.startsWith("holdfast-redis"))
        .hasSizeLessThanOrEqualTo(6);
  }
}
