package dev.holdfast.lock.redlock;

import static dev.holdfast.lock.redlock.Fleet.PATIENCE;
import static dev.holdfast.lock.redlock.Fleet.eventually;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.testkit.RedisServer;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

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
