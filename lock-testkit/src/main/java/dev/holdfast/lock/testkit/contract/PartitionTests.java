package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.Direction.BOTH;
import static dev.holdfast.lock.testkit.Direction.REPLIES;
import static dev.holdfast.lock.testkit.Direction.REQUESTS;
import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertEndsWithin;
import static dev.holdfast.lock.testkit.contract.Checks.assertLost;
import static dev.holdfast.lock.testkit.contract.Checks.awaitLoss;
import static dev.holdfast.lock.testkit.contract.Checks.closeEach;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.eventually;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Order;

/** Holders and waiters that are cut off from a store which goes on serving others. */
interface PartitionTests {
  @ContractTest
  default void holderThatIsCutOffIsInvalidBeforeTheNextGrant(Scenario s, LockFactory b)
      throws Exception {
    Scenario.Remote a = s.openRemote(s.shortLease);
    Map<String, Lease> cutOff = new ConcurrentHashMap<>();
    s.eachKind((kind, name) -> cutOff.put(name, s.hold(kind.of(a.locks(), name))));
    sleep(s.shortLease.dividedBy(2));

    a.network().hold(BOTH);
    Map<String, Lease> next = new ConcurrentHashMap<>();
    s.each(
        cutOff.entrySet(),
        old -> {
          next.put(old.getKey(), b.get(old.getKey()).acquire(s.atExpiryOf(s.shortLease)));
          assertThat(old.getValue().isValid()).isFalse();
          awaitLoss(old.getValue());
        });

    a.network().heal();
    a.locks().get("reconnected").acquire(PATIENCE).close();
    s.each(
        cutOff.entrySet(),
        old -> {
          assertThat(old.getValue().isValid()).as("valid again after healing").isFalse();
          assertLost(old.getValue()::close);
          assertBusy(a.locks().get(old.getKey()));
        });
    closeEach(List.copyOf(next.values()));
  }

  @ContractTest
  default void renewalsThatGetNoReplyExtendNothingAndTheLostHoldIsFreed(Scenario s)
      throws Exception {
    Lock rival = s.open().get("n");
    Scenario.Remote a = s.openRemote(s.shortLease);
    Lease lease = s.hold(a.locks().get("n"));
    a.network().hold(REPLIES);
    assertEndsWithin(s.shortLease, () -> awaitLoss(lease));

    a.network().heal();
    rival.acquire(s.atExpiryOf(s.shortLease.multipliedBy(2))).close();
    assertThat(lease.isValid()).isFalse();
  }

  @ContractTest
  default void validityCountsFromTheRequestNotTheReply(Scenario s) throws Exception {
    Duration lease = s.shortLease.multipliedBy(2);
    Lock rival = s.open().get("n");
    Scenario.Remote a = s.openRemote(lease);
    a.network().delay(REPLIES, lease.dividedBy(8));
    Lease slow = s.hold(a.locks().get("n"));
    a.network().hold(REQUESTS);

    try (Lease next = rival.acquire(PATIENCE)) {
      assertThat(slow.isValid()).isFalse();
    }
  }

  @ContractTest
  @Order(ContractTest.SLOW)
  default void holdsSurviveABrokenConnection(Scenario s, LockFactory b) throws Exception {
    Scenario.Remote a = s.openRemote(s.longLease);
    Queue<Lease> leases = new ConcurrentLinkedQueue<>();
    s.eachKind((kind, name) -> leases.add(s.hold(kind.of(a.locks(), name))));

    a.network().refuse();
    sleep(MOMENT);
    a.network().heal();
    sleep(s.longLease);
    s.eachKind((kind, name) -> assertBusy(b.get(name)));
    assertThat(leases).allMatch(Lease::isValid);
  }

  @ContractTest
  default void closingDoesNotHangOnASilentStore(Scenario s) throws Exception {
    Scenario.Remote a = s.openRemote(s.longLease);
    Lease lease = s.hold(a.locks().get("n"));
    a.network().drop(BOTH);
    Future<Lease> waiter = a.locks().get("other").acquireAsync(PATIENCE);

    assertEndsWithin(s.longLease, a.locks()::close);
    assertThat(lease.isValid()).isFalse();
    assertThatThrownBy(() -> result(waiter)).isInstanceOf(LockUnavailableException.class);
  }

  @ContractTest
  default void closingDropsEveryConnection(Scenario s) throws Exception {
    Scenario.Remote a = s.openRemote(s.shortLease);
    assertThat(a.network().connections()).isPositive();
    a.locks().close();
    eventually(() -> assertThat(a.network().connections()).isZero());
  }
}
