package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.Direction.BOTH;
import static dev.holdfast.lock.testkit.Direction.REPLIES;
import static dev.holdfast.lock.testkit.Direction.REQUESTS;
import static dev.holdfast.lock.testkit.contract.Checks.acquireEach;
import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertEndsWithin;
import static dev.holdfast.lock.testkit.contract.Checks.assertLost;
import static dev.holdfast.lock.testkit.contract.Checks.awaitLoss;
import static dev.holdfast.lock.testkit.contract.Checks.closeEach;
import static dev.holdfast.lock.testkit.contract.Checks.numbered;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.results;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Order;

/** Holders and waiters that are cut off from a store which goes on serving others. */
interface PartitionTests {
  @ContractTest
  default void holderThatIsCutOffIsInvalidBeforeTheNextGrant(Scenario s) throws Exception {
    LockFactory b = s.open();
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
  default void holdsSurviveABrokenConnection(Scenario s) throws Exception {
    LockFactory b = s.open();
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
  default void noWakeUpIsLostWithTheConnection(Scenario s) throws Exception {
    List<String> names = numbered(500);
    List<Lease> held = acquireEach(s.open(), names);
    Scenario.Remote a = s.openRemote(s.longLease);
    List<CompletableFuture<Void>> waiters =
        names.stream()
            .map(name -> a.locks().get(name).acquireAsync(PATIENCE).thenCompose(Lease::closeAsync))
            .toList();
    sleep(MOMENT.multipliedBy(2));

    a.network().drop(REPLIES);
    closeEach(held);
    a.network().cut();
    a.network().heal();
    results(waiters);
    s.assertNothingLeft();
  }
}
