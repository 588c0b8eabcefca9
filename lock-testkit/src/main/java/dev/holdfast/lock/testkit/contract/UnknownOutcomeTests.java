package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.Direction.REPLIES;
import static dev.holdfast.lock.testkit.Direction.REQUESTS;
import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertEndsWithin;
import static dev.holdfast.lock.testkit.contract.Checks.assertFree;
import static dev.holdfast.lock.testkit.contract.Checks.settle;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.eventually;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.since;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.testkit.Direction;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Order;

/** Calls whose request or reply goes missing leave nothing held, and count once. */
interface UnknownOutcomeTests {
  @ContractTest
  default void grantWhoseReplyComesAfterTheCallerLeftIsReleased(Scenario s) throws Exception {
    assertAbandonedRequestsLeaveNothing(s, REPLIES);
  }

  @ContractTest
  default void requestThatArrivesAfterTheCallerLeftIsUndone(Scenario s) throws Exception {
    assertAbandonedRequestsLeaveNothing(s, REQUESTS);
  }

  private static void assertAbandonedRequestsLeaveNothing(Scenario s, Direction late)
      throws Exception {
    LockFactory b = s.open();
    Scenario.Remote a = s.openRemote(s.longLease);
    a.network().hold(late);
    long start = System.nanoTime();
    s.eachKind(
        (kind, name) -> {
          Future<Lease> cancelled = kind.of(a.locks(), name + " cancelled").acquireAsync(PATIENCE);
          Task interrupted =
              s.start(() -> kind.of(a.locks(), name + " interrupted").acquire(PATIENCE));
          // Now, because a client may hang up at its timeout, which discards its replies.
          eventually(() -> assertThat(a.network().pendingBytes(late)).isPositive());
          assertThatThrownBy(() -> kind.of(a.locks(), name + " timed out").acquire(ZERO))
              .isInstanceOf(LockUnavailableException.class);
          assertThat(cancelled.cancel(false)).isTrue();
          interrupted.interrupt();
          assertThatThrownBy(interrupted::join).isInstanceOf(InterruptedException.class);
        });

    a.network().heal();
    a.locks().get("after the late ones").acquire(PATIENCE).close();
    eventually(() -> assertThat(b.holders()).isEmpty());
    assertThat(since(start)).as("freed before the lease could end").isLessThan(s.longLease);
    s.assertNothingLeft();
  }

  @ContractTest
  default void releaseThatIsLostReturnsAndIsRetried(Scenario s, LockFactory b) throws Exception {
    Scenario.Remote a = s.openRemote(s.longLease);
    long start = System.nanoTime();
    Map<String, Lease> leases = new ConcurrentHashMap<>();
    s.eachKind((kind, name) -> leases.put(name, s.hold(kind.of(a.locks(), name))));

    a.network().drop(REQUESTS);
    s.each(leases.values(), lease -> assertEndsWithin(Scenario.TIMEOUT, lease::close));
    assertThat(b.holders()).extracting(Holder::name).containsAll(leases.keySet());

    a.network().heal();
    s.eachKind((kind, name) -> b.get(name).acquire(PATIENCE).close());
    assertThat(since(start)).as("freed before the lease could end").isLessThan(s.longLease);
  }

  @ContractTest
  default void releaseThatIsRepeatedSparesTheNextHolder(Scenario s, LockFactory b)
      throws Exception {
    Scenario.Remote a = s.openRemote(s.longLease);
    Lease first = s.hold(a.locks().get("n"));
    a.network().drop(REPLIES);
    Future<Void> closed = first.closeAsync();
    Future<Lease> waiter = b.get("n").acquireAsync(PATIENCE);
    settle(b);

    a.network().heal();
    result(closed);
    try (Lease next = result(waiter)) {
      a.locks().get("reconnected").acquire(PATIENCE).close();
      settle(a.locks());
      assertBusy(a.locks().get("n"));
    }
  }

  @ContractTest
  default void requestThatIsRepeatedIsOneHold(Scenario s, LockFactory b) throws Exception {
    Scenario.Remote a = s.openRemote(s.longLease);
    a.network().drop(REPLIES);
    long start = System.nanoTime();
    Task requests =
        s.start(
            () ->
                s.eachKind(
                    (kind, name) -> {
                      try (Lease lease = kind.of(a.locks(), name).acquire(PATIENCE)) {
                        assertThat(since(start))
                            .as("the wait behind its own first request")
                            .isLessThan(s.longLease);
                        assertThat(b.get(name).holders()).hasSize(1);
                      }
                      assertFree(b.get(name));
                    }));
    sleep(MOMENT.multipliedBy(2));

    a.network().heal();
    requests.join();
  }

  @ContractTest
  default void tickWhoseReplyIsLostIsNeverReportedAsAnothers(Scenario s) throws Exception {
    Scenario.Remote a = s.openRemote(s.longLease);
    assertThat(result(a.locks().claimTick("job", Instant.EPOCH))).isTrue();
    a.network().drop(REPLIES);
    Future<Boolean> claim = a.locks().claimTick("job", Instant.EPOCH.plusSeconds(1));
    sleep(MOMENT);

    a.network().heal();
    try {
      assertThat(result(claim)).isTrue();
    } catch (LockUnavailableException unknown) {
      assertThat(unknown).hasMessageContaining("job");
    }
  }

  @ContractTest
  @Order(ContractTest.SLOW)
  default void grantThatExpiredUnseenIsNeverAdopted(Scenario s) throws Exception {
    Lock rival = s.open().get("n");
    Scenario.Remote a = s.openRemote(s.shortLease);
    a.network().hold(REPLIES);
    Future<Lease> request = a.locks().get("n").acquireAsync(PATIENCE);
    sleep(MOMENT);
    a.network().hold(REQUESTS);
    Lease held = s.hold(rival);

    a.network().heal();
    a.locks().get("reconnected").acquire(PATIENCE).close();
    sleep(MOMENT);
    assertThat(request).isNotDone();

    held.close();
    try (Lease lease = result(request)) {
      assertBusy(rival);
    }
  }

  @ContractTest
  @Order(ContractTest.SLOW)
  default void clientsTakeTurnsWhileTheirConnectionsKeepBreaking(Scenario s) throws Exception {
    List<Scenario.Remote> clients = List.of(s.openRemote(s.longLease), s.openRemote(s.longLease));
    Room room = new Room(1);
    s.each(
        clients,
        client -> {
          for (int cuts = 0; cuts < 3; cuts++) {
            CountDownLatch working = new CountDownLatch(5);
            AtomicBoolean cut = new AtomicBoolean();
            Task turns =
                s.start(
                    () ->
                        s.each(
                            List.of(Style.TRY_LOCK, Style.ASYNC),
                            style -> {
                              while (!cut.get()) {
                                style.guard(client.locks().get("n"), lease -> room.visit());
                                working.countDown();
                              }
                            }));
            eventually(() -> assertThat(working.getCount() == 0 || turns.isDone()).isTrue());
            client.network().cut();
            cut.set(true);
            turns.join();
          }
        });
    s.assertNothingLeft();
  }
}
