package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Checks.assertFree;
import static dev.holdfast.lock.testkit.contract.Checks.assertLost;
import static dev.holdfast.lock.testkit.contract.Checks.awaitLoss;
import static dev.holdfast.lock.testkit.contract.Checks.fixed;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.eventually;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockEvent;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockListener;
import dev.holdfast.lock.LockOptions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** The events that a factory tells of. */
interface ListenerTests {
  @ContractTest
  default void tellsOfEachWaitAndHoldButNotOfReentry(LockFactory locks) throws Exception {
    List<LockEvent> events = new CopyOnWriteArrayList<>();
    locks.addListener(events::add);
    Lock lock = locks.get("n", LockOptions.defaults().withLabel("orders"));
    Style.LOCK.guard(
        lock,
        lease -> {
          Style.WITH_LOCK.guard(lock, inner -> {});
          assertThat(lock.tryAcquire(MOMENT)).isEmpty();
        });

    eventually(
        () ->
            assertThat(events)
                .extracting(LockEvent::type)
                .containsExactly(
                    LockEvent.Type.ACQUIRED, LockEvent.Type.TIMED_OUT, LockEvent.Type.RELEASED));
    assertThat(events)
        .extracting(LockEvent::names, LockEvent::label)
        .containsOnly(tuple(List.of("n"), "orders"));
    assertThat(events.subList(1, 3))
        .allSatisfy(event -> assertThat(event.duration()).isGreaterThanOrEqualTo(MOMENT));
  }

  @ContractTest
  default void tellsOfALossOnceInEveryMode(Scenario s, LockFactory locks) throws Exception {
    List<LockEvent> events = new CopyOnWriteArrayList<>();
    locks.addListener(events::add);
    s.eachKind(
        (kind, name) -> {
          Lease lease = s.hold(kind.of(locks, name, fixed(s.shortLease)));
          awaitLoss(lease);
          assertLost(lease::close);
          sleep(MOMENT);
          eventually(
              () ->
                  assertThat(events)
                      .filteredOn(event -> event.names().contains(name))
                      .extracting(LockEvent::type, LockEvent::mode)
                      .containsExactly(
                          tuple(LockEvent.Type.ACQUIRED, kind.mode()),
                          tuple(LockEvent.Type.LOST, kind.mode())));
        });
  }

  @ContractTest
  default void listenerThatBlocksOrThrowsHarmsNoLockAndNoOtherListener(LockFactory locks)
      throws Exception {
    CompletableFuture<Boolean> cyclesDone = new CompletableFuture<>();
    List<LockEvent> events = new CopyOnWriteArrayList<>();
    locks.addListener(
        event -> {
          cyclesDone.join();
          throw new IllegalStateException("from the listener");
        });
    locks.addListener(events::add);
    assertFree(locks.get("n"));
    assertFree(locks.get("n"));

    cyclesDone.complete(true);
    eventually(() -> assertThat(events).hasSize(4));
  }

  @ContractTest
  default void removedListenerHearsNothing(LockFactory locks) throws Exception {
    List<LockEvent> unheard = new CopyOnWriteArrayList<>();
    List<LockEvent> heard = new CopyOnWriteArrayList<>();
    LockListener removed = unheard::add;
    locks.addListener(removed);
    locks.addListener(heard::add);
    locks.removeListener(removed);
    locks.removeListener(removed);

    assertFree(locks.get("n"));
    eventually(() -> assertThat(heard).hasSize(2));
    assertThat(unheard).isEmpty();
  }
}
