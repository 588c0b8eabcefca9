package dev.holdfast.lock.redlock;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.core.Engine;
import dev.holdfast.lock.core.spi.Access;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.redis.wire.Topology;
import dev.holdfast.lock.redis.wire.Transport;
import dev.holdfast.lock.spi.LockUrl;
import dev.holdfast.lock.testkit.Polling;
import dev.holdfast.lock.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Claims that ask the first three of five masters ahead of the others. */
@FleetTest
class HeadStartTest {
  private static final Duration LEASE = Duration.ofSeconds(3);

  @AutoClose private final Fleet fleet = new Fleet(5);
  private Masters masters;
  private LockFactory locks;

  @BeforeEach
  void open() {
    // With this timeout, a call that waited for a frozen master would outlast the test.
    LockUrl url = LockUrl.parse(fleet.url() + "?lease=" + LEASE + "&timeout=1h");
    Transport transport = Transport.shared();
    List<Topology> servers =
        url.addresses(0).stream()
            .<Topology>map(address -> transport.server(url, address, false, () -> {}))
            .toList();
    masters = new Masters(servers, url.settings(), transport::close);
    masters.connect();
    locks = fleet.own(Engine.start(new RedLockStore(masters), url.settings()));
    fleet.awaitQuarantine(LEASE);
  }

  private Lease acquireWithHeadStart(String name) throws InterruptedException {
    masters.headStart.learn(masters.all.subList(0, 3), 0);
    return locks.get(name).acquire(Duration.ZERO);
  }

  @Test
  void aHoldThatLastsReachesEveryMasterAndEndsTheHeadStart() throws InterruptedException {
    try (Lease held = acquireWithHeadStart("n")) {
      fleet.awaitOnEveryMaster("lock:n");
      Thread.sleep(2);
    }

    assertThat(masters.headStart.leaders()).isEmpty();
  }

  @Test
  void briefHoldsSpareTheOthersAndLeaveNothing() throws InterruptedException {
    Polling.await()
        .pollInterval(Duration.ofMillis(1))
        .until(
            () -> {
              acquireWithHeadStart("n").close();
              return Fleet.calls(fleet.master(0), "pexpire") > 5 + grantsOn(fleet.master(4));
            });

    Polling.eventually(() -> assertThat(fleet.leftovers("lock:")).isEmpty());
  }

  private static long grantsOn(RedisServer master) {
    return master.call("INFO", "commandstats").toString().contains("pexpire")
        ? Fleet.calls(master, "pexpire")
        : 0;
  }

  @Test
  void theOthersStandInForLeadersThatAreFrozen() throws InterruptedException {
    fleet.master(0).pause();
    fleet.master(1).pause();

    try (Lease held = acquireWithHeadStart("n")) {
      assertThat(held.fencingToken()).isPositive();
    }

    assertThat(fleet.masters.subList(2, 5)).noneMatch(master -> Fleet.has(master, "n"));
    fleet.masters.forEach(RedisServer::resume);
  }

  /** Repeated, since a slow grant lets the others be asked first, and then proves nothing. */
  @Test
  void theOthersStandInForALeaderThatFreezesBeforeTheRelease() {
    for (int serial = 0; serial < 20; serial++) {
      masters.headStart.learn(masters.all.subList(0, 3), 0);
      ClaimSpec spec =
          new ClaimSpec("n" + serial, "test.", serial, Access.EXCLUSIVE, false, LEASE, null);
      Seats seats = new Seats(masters, spec, null, Fleet.DEAF);

      // The monitor keeps what is held back from being sent meanwhile.
      CompletableFuture<Release> released =
          new Election(seats, LEASE)
              .attempt(false)
              .thenCompose(
                  granted -> {
                    synchronized (seats) {
                      fleet.master(0).pause();
                      return Departure.of(seats, true);
                    }
                  });

      assertThat(released).succeedsWithin(Fleet.PATIENCE).isEqualTo(Release.DONE);
      fleet.master(0).resume();
    }
  }
}
