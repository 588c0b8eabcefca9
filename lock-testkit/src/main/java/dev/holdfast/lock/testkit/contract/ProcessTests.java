package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.Capability.FENCING;
import static dev.holdfast.lock.Capability.READ_WRITE;
import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertFree;
import static dev.holdfast.lock.testkit.contract.Checks.closeEach;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.LockKind;
import dev.holdfast.lock.testkit.LockProcess;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Order;

/**
 * Holders in another JVM that dies or freezes. JVMs are slow to start, so each test has many cases.
 */
interface ProcessTests {
  @ContractTest
  @Order(ContractTest.SLOW)
  default void killedProcessFreesItsHoldsAndPlacesWithinOneLease(Scenario s) throws Exception {
    Duration lease = childLease(s);
    LockProcess child = s.openProcess(lease);
    LockFactory b = s.open(lease);
    List<LockProcess.Request> holds = holdEachKind(s, child);
    assertThat(child.startEndlessJob("job", Instant.EPOCH)).isTrue();
    Map<LockKind, Lease> queuedFor = new ConcurrentHashMap<>();
    for (LockKind kind : s.kinds()) {
      queuedFor.put(kind, s.hold(b.get("queue " + kind)));
      for (int i = 0; i < (kind == LockKind.FAIR ? 50 : 3); i++) {
        child.ask(kind, "queue " + kind);
      }
    }
    List<Task.Work> checks = new ArrayList<>();
    if (s.capabilities().contains(READ_WRITE)) {
      holds.add(child.hold(LockKind.READ, "shared"));
      Lease reader = s.hold(b.readWrite("shared").readLock());
      checks.add(
          () -> {
            sleep(lease.multipliedBy(3));
            reader.close();
            assertFree(b.get("shared"));
          });
    }
    child.hold(LockKind.EXCLUSIVE, "after the waiters").release();
    assertThat(b.runOnce("job", Instant.EPOCH.plusSeconds(1), () -> {})).isFalse();
    s.eachKind(
        (kind, name) ->
            assertThat(b.get(name).holders())
                .extracting(Holder::process)
                .containsExactly(child.jvm().pid()));
    for (LockProcess.Request hold : holds) {
      assertThat(hold.isValid()).isTrue();
    }

    child.jvm().kill();
    checks.add(() -> s.eachKind((kind, name) -> b.get(name).acquire(s.atExpiryOf(lease)).close()));
    checks.add(
        () ->
            s.each(
                queuedFor.entrySet(),
                queue -> {
                  queue.getValue().close();
                  queue
                      .getKey()
                      .of(b, "queue " + queue.getKey())
                      .acquire(s.atExpiryOf(lease))
                      .close();
                }));
    checks.add(
        () -> {
          b.get("job").acquire(s.atExpiryOf(lease)).close();
          assertThat(b.runOnce("job", Instant.EPOCH, () -> {})).as("the dead run's tick").isFalse();
          assertThat(b.runOnce("job", Instant.EPOCH.plusSeconds(2), () -> {})).isTrue();
        });
    s.each(checks, Task.Work::run);
  }

  @ContractTest
  @Order(ContractTest.SLOW)
  default void pausedProcessWakesUpInvalidAndFencedOff(Scenario s) throws Exception {
    LockProcess child = s.openProcess(childLease(s));
    LockFactory b = s.open();
    List<LockProcess.Request> holds = holdEachKind(s, child);
    LockProcess.Request fenced = child.hold(LockKind.EXCLUSIVE, "fenced");
    boolean fencing = s.capabilities().contains(FENCING);
    long staleToken = fencing ? fenced.fencingToken() : 0;
    s.eachKind((kind, name) -> assertBusy(b.get(name)));

    child.jvm().pause();
    Queue<Lease> next = new ConcurrentLinkedQueue<>();
    s.eachKind((kind, name) -> next.add(s.hold(b.get(name))));
    try (Lease successor = b.get("fenced").acquire(PATIENCE)) {
      if (fencing) {
        assertThat(successor.fencingToken()).isGreaterThan(staleToken);
      }
    }

    child.jvm().resume();
    for (LockProcess.Request hold : holds) {
      assertThat(hold.isValid()).isFalse();
      hold.awaitLoss();
      assertThat(hold.release()).as("a clean release").isFalse();
    }
    assertThat(child.hold(LockKind.EXCLUSIVE, "fenced").release()).isTrue();
    s.eachKind(
        (kind, name) ->
            assertThat(b.get(name).holders())
                .extracting(Holder::process)
                .containsExactly(ProcessHandle.current().pid()));
    closeEach(List.copyOf(next));
  }

  /** A JVM that has just started is slow to make its first renewal. */
  private static Duration childLease(Scenario s) {
    return s.shortLease.multipliedBy(3).dividedBy(2);
  }

  private static List<LockProcess.Request> holdEachKind(Scenario s, LockProcess child)
      throws InterruptedException {
    List<LockProcess.Request> holds = new ArrayList<>();
    for (LockKind kind : s.kinds()) {
      holds.add(child.hold(kind, kind.name()));
    }
    return holds;
  }
}
