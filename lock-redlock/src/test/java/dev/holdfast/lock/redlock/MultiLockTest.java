package dev.holdfast.lock.redlock;

import static dev.holdfast.lock.redlock.Fleet.PATIENCE;
import static dev.holdfast.lock.redlock.Fleet.has;
import static dev.holdfast.lock.testkit.Polling.eventually;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Access;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.redis.wire.RedissonTopology;
import dev.holdfast.lock.spi.Settings;
import dev.holdfast.lock.testkit.Direction;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.Network;
import dev.holdfast.lock.testkit.Polling;
import dev.holdfast.lock.testkit.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.redisson.api.RedissonClient;

/** {@code strategy=multilock} when masters fail. */
@FleetTest
class MultiLockTest {
  @AutoClose private final Fleet fleet = new Fleet(3);

  private Lock lock() {
    return fleet.open("strategy=multilock").get("n");
  }

  private Lease holdOnAShortLease() throws InterruptedException {
    return fleet.open("strategy=multilock&lease=3s").get("n").acquire(PATIENCE);
  }

  @Test
  void excludesAndRenewsWithAMinorityDown() throws Exception {
    fleet.master(0).kill();
    Lock rival = lock();
    try (Lease held = holdOnAShortLease()) {
      Thread.sleep(4_000);
      assertThat(rival.tryAcquire(ZERO)).isEmpty();
    }
    rival.acquire(ZERO).close();
  }

  @Test
  void listsItsHoldersAndForcesThemOut() throws Exception {
    LockFactory other = fleet.open("strategy=multilock");
    Lease held = holdOnAShortLease();
    Holder holder = other.get("n").holders().get(0);
    assertThat(holder.process()).isEqualTo(ProcessHandle.current().pid());
    assertThat(other.holders()).extracting(Holder::grant).containsExactly(holder.grant());

    assertThat(other.forceRelease(holder)).isTrue();
    eventually(() -> assertThat(held.isValid()).isFalse());
    assertThat(other.forceRelease(holder)).isFalse();
    assertThat(other.runOnce("n", Instant.EPOCH, () -> {})).isTrue();
    assertThat(other.runOnce("n", Instant.EPOCH, () -> {})).isFalse();
  }

  @Test
  void majorityThatIsDownIsBrokenAndNotBusy() throws Exception {
    Lock lock = lock();
    Lease held = holdOnAShortLease();
    fleet.master(1).kill();
    fleet.master(2).kill();
    assertThatThrownBy(lock::tryLock)
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("no majority");
    eventually(() -> assertThat(held.isValid()).isFalse());
  }

  @Test
  void majorityThatAnswersButCannotWriteIsBrokenAndNotBusy() {
    Lock lock = lock();
    for (RedisServer master : fleet.masters.subList(1, 3)) {
      master.call("CONFIG", "SET", "min-replicas-to-write", "1");
    }
    assertThatThrownBy(lock::tryLock)
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("NOREPLICAS");
    eventually(() -> assertThat(fleet.leftovers("lock:")).isEmpty());
  }

  @Test
  void passesOverAFrozenMasterAndRemovesItsLateGrant() throws Exception {
    String url = fleet.url() + "?strategy=multilock&lease=1h&timeout=5s";
    Lock lock = fleet.own(LockFactory.open(url)).get("n");
    lock.acquire(PATIENCE).close();
    fleet.master(0).pause();
    lock.acquire(PATIENCE).close();

    fleet.master(0).resume();
    eventually(() -> assertThat(fleet.leftovers("lock:")).isEmpty());
  }

  @Test
  void waiterDoesNotWaitBehindGrantsOfItsOwnThatItNeverHeardOf() throws Exception {
    List<FaultProxy> proxies = fleet.proxies();
    CompletableFuture<Lease> request = loseTheGrantsOfAMajority(proxies);
    Network.of(proxies).heal();

    request.get().close();
    eventually(() -> assertThat(fleet.leftovers("lock:")).isEmpty());
  }

  @Test
  void waiterThatGivesUpRemovesGrantsThatItNeverHeardOf() throws Exception {
    List<FaultProxy> proxies = fleet.proxies();
    assertThat(loseTheGrantsOfAMajority(proxies).cancel(false)).isTrue();
    Network.of(proxies).heal();

    eventually(() -> assertThat(fleet.leftovers("lock:")).isEmpty());
  }

  @Test
  void releaseThatNoMasterAnswersEndsOnceItsKeysHaveExpired() {
    List<RedissonClient> clients =
        fleet.masters.stream().map(master -> fleet.client(Fleet.clientConfig(master))).toList();
    Masters masters =
        new Masters(
            clients.stream().map(client -> RedissonTopology.of(client, () -> {})).toList(),
            Settings.parse("lease=1s&timeout=1s"),
            () -> {});
    ClaimSpec spec =
        new ClaimSpec("n", "test.", 1, Access.EXCLUSIVE, false, Duration.ofSeconds(1), null);
    Claim claim = fleet.own(new MultiLockStore(masters, clients)).claim(spec, Fleet.DEAF);
    fleet.masters.forEach(RedisServer::kill);

    assertThat(claim.attempt(false)).failsWithin(PATIENCE);
    assertThat(claim.release()).failsWithin(PATIENCE);

    Polling.await().ignoreExceptions().until(() -> claim.release().join() == Release.DONE);
  }

  /** Returns a request whose first attempt left keys that only a release removes in time. */
  private CompletableFuture<Lease> loseTheGrantsOfAMajority(List<FaultProxy> proxies)
      throws Exception {
    String url = Fleet.url(proxies.stream().map(FaultProxy::address));
    Lock lock =
        fleet.own(LockFactory.open(url + "?strategy=multilock&lease=1h&timeout=5s")).get("n");
    // Leaves an idle connection to each master, since a new one would wait for a reply.
    lock.acquire(PATIENCE).close();
    eventually(() -> assertThat(fleet.leftovers("lock:")).isEmpty());
    assertThat(lock.isLocked()).isFalse();
    Network network = Network.of(proxies);
    network.drop(Direction.REPLIES);
    CompletableFuture<Lease> request = lock.acquireAsync(PATIENCE);
    eventually(() -> assertThat(fleet.masters.subList(0, 2)).allMatch(master -> has(master, "n")));

    // Long enough for that attempt, and the next one's try at releasing it, to time out.
    network.refuse();
    Thread.sleep(7_000);
    return request;
  }

  /** The documented limit, which {@link RestartTest} shows that the default strategy lacks. */
  @Test
  void majorityThatRestartsEmptyAdmitsASecondHolder() throws Exception {
    Lease first = fleet.open("strategy=multilock&lease=1h").get("n").acquire(PATIENCE);
    List.of(fleet.master(0), fleet.master(1)).forEach(RedisServer::restartEmpty);
    try (Lease second = lock().acquire(PATIENCE)) {
      assertThat(first.isValid()).isTrue();
    }
    first.close();
  }
}
