package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Checks.assertFree;
import static dev.holdfast.lock.testkit.contract.Checks.assertLost;
import static dev.holdfast.lock.testkit.contract.Checks.numbered;
import static dev.holdfast.lock.testkit.contract.Waits.eventually;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.results;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Each tick of a job runs at most once. */
interface RunOnceTests {
  Instant TICK = Instant.parse("2030-01-01T00:00:00Z");

  @ContractTest
  default void tickRunsOnceAndNeverAfterANewerOne(LockFactory a, LockFactory b) {
    List<Instant> ticks =
        List.of(
            Instant.EPOCH.minusSeconds(10),
            Instant.EPOCH.minusSeconds(9),
            Instant.EPOCH,
            TICK,
            TICK.plusNanos(1),
            TICK.plus(Duration.ofDays(1_000_000)));
    List<Instant> ran = new ArrayList<>();
    for (Instant tick : ticks) {
      assertThat(a.runOnce("job", tick, () -> ran.add(tick))).isTrue();
      for (Instant used : List.copyOf(ran)) {
        assertThat(b.runOnce("job", used, () -> ran.add(used))).isFalse();
      }
      assertThat(a.runOnce("job", tick, () -> ran.add(tick))).isFalse();
    }
    assertThat(ran).isEqualTo(ticks);
    assertThat(b.runOnce("other job", TICK, () -> {})).isTrue();
  }

  @ContractTest
  default void racingCallersRunNoTickTwiceOrOutOfOrder(Scenario s) throws Exception {
    List<Instant> ran = new CopyOnWriteArrayList<>();
    Room room = new Room(1);
    s.each(
        List.of(s.open(), s.open()),
        locks ->
            s.each(
                numbered(3),
                thread -> {
                  for (int i = 0; i < 20; i++) {
                    Instant tick = TICK.plusSeconds(i);
                    locks.runOnce(
                        "job",
                        tick,
                        () -> {
                          room.visit();
                          ran.add(tick);
                        });
                    sleep(Duration.ofMillis(20));
                  }
                }));
    assertThat(ran).isNotEmpty().isSorted().doesNotHaveDuplicates();
  }

  @ContractTest
  default void tickIsSkippedWhileTheJobIsRunning(LockFactory a, LockFactory b) {
    Instant next = TICK.plusSeconds(1);
    Runnable work =
        () -> {
          assertThat(a.get("job").isHeldByCurrentThread()).isTrue();
          assertThat(b.runOnce("job", next, () -> {})).as("in another client").isFalse();
          assertThat(a.runOnce("job", next, () -> {})).as("inside the job itself").isFalse();
        };
    assertThat(a.runOnce("job", TICK, work)).isTrue();
    assertThat(b.runOnce("job", next, () -> {})).isTrue();
  }

  @ContractTest
  default void workThatThrowsUsesUpItsTick(LockFactory locks) {
    RuntimeException failure = new IllegalStateException("from the work");
    assertThatThrownBy(
            () ->
                locks.runOnce(
                    "job",
                    TICK,
                    () -> {
                      throw failure;
                    }))
        .isSameAs(failure);
    assertThat(locks.runOnce("job", TICK, () -> {})).isFalse();
    assertThat(locks.runOnce("job", TICK.plusSeconds(1), () -> {})).isTrue();
  }

  @ContractTest
  default void jobIsToldThatItLostItsLock(Scenario s) {
    LockFactory locks = s.open(s.shortLease);
    Lock lock = locks.get("job");
    assertLost(
        () ->
            locks.runOnce(
                "job",
                TICK,
                () -> {
                  Lease lease = lock.currentLease().orElseThrow();
                  locks.forceRelease(lock.holders().get(0));
                  eventually(() -> assertThat(lease.isValid()).isFalse());
                }));
  }

  @ContractTest
  default void markerOutlivesItsClientAndLeaseAndIsNoLock(Scenario s) throws Exception {
    try (LockFactory first = s.open(s.shortLease)) {
      assertThat(first.runOnce("job", TICK, () -> {})).isTrue();
    }
    sleep(s.atExpiryOf(s.shortLease));

    LockFactory later = s.open();
    assertThat(later.holders()).isEmpty();
    assertThat(later.runOnce("job", TICK, () -> {})).isFalse();
    assertFree(later.get("job"));
  }

  @ContractTest
  default void tickClaimedUnderTheJobsLockGoesToOneCaller(Scenario s) throws Exception {
    AtomicInteger winners = new AtomicInteger();
    LockFactory a = s.open();
    s.each(
        List.of(a, s.open()),
        locks ->
            s.each(
                Style.ALL,
                style ->
                    style.guard(
                        locks.get("job"),
                        lease -> {
                          if (result(locks.claimTick("job", TICK))) {
                            winners.incrementAndGet();
                          }
                        })));
    assertThat(winners).hasValue(1);
    assertThat(result(a.claimTick("job", TICK.minusMillis(1)))).isFalse();
    assertThat(a.runOnce("job", TICK, () -> {})).isFalse();
  }

  @ContractTest
  default void racingClaimsOfOneTickHaveAtMostOneWinner(Scenario s) throws Exception {
    List<LockFactory> clients = List.of(s.open(), s.open());
    for (int i = 0; i < 10; i++) {
      Instant tick = TICK.plusSeconds(i);
      assertThat(results(clients.stream().map(locks -> locks.claimTick("job", tick)).toList()))
          .containsAnyOf(false);
    }
  }
}
