package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Checks.acquireEach;
import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertTimesOut;
import static dev.holdfast.lock.testkit.contract.Checks.closeEach;
import static dev.holdfast.lock.testkit.contract.Checks.numbered;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.eventually;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.parallel.ResourceLock;

/** Many waiters and many names at once, which a backend that polls cannot serve. */
interface CrowdTests {
  @ContractTest
  default void busyClientStarvesNeitherItsOwnThreadsNorAnotherClient(Scenario s) throws Exception {
    Lock busy = s.open().get("n");
    Lock other = s.open().get("n");
    AtomicBoolean served = new AtomicBoolean();
    Room room = new Room(1);
    Task crowd =
        s.start(
            () ->
                s.each(
                    Style.ALL,
                    style -> {
                      while (!served.get()) {
                        style.guard(busy, lease -> room.visit());
                      }
                    }));
    try {
      for (Lock latecomer : List.of(busy, other, busy, other, busy, other)) {
        sleep(Duration.ofMillis(30));
        Style.LEASE.guard(latecomer, lease -> room.visit());
      }
    } finally {
      served.set(true);
    }
    crowd.join();
  }

  /** A waiter asks the store again three times a lease, which may race with its deadline. */
  @ContractTest
  default void waitThatRunsOutJustAsTheStoreIsAskedAgainEnds(Scenario s) throws Exception {
    List<String> names = numbered(100);
    List<Lease> held = acquireEach(s.open(), names);
    LockFactory locks = s.open(s.shortLease);
    List<Future<Lease>> waits = new ArrayList<>();
    for (String name : names) {
      Duration wait = s.shortLease.dividedBy(3).plusNanos(10_000L * waits.size());
      waits.add(locks.get(name).acquireAsync(wait));
    }
    for (Future<Lease> wait : waits) {
      assertTimesOut(() -> result(wait));
    }
    closeEach(held);
  }

  @ContractTest
  @Order(Integer.MAX_VALUE)
  @ResourceLock(ContractTest.MACHINE)
  default void takesTenThousandNames(Scenario s, LockFactory b) throws Exception {
    List<String> names = numbered(10_000);
    try (Lease lease = s.open().all(names).acquire(PATIENCE)) {
      assertThat(b.holders()).hasSize(names.size());
      assertBusy(b.get("name-9999"));
    }
    eventually(() -> assertThat(b.holders()).isEmpty());
  }
}
