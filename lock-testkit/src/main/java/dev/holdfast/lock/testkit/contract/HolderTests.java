package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.Capability.READ_WRITE;
import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertEndsWithin;
import static dev.holdfast.lock.testkit.contract.Checks.assertLost;
import static dev.holdfast.lock.testkit.contract.Checks.awaitLoss;
import static dev.holdfast.lock.testkit.contract.Checks.settle;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockTimeoutException;
import dev.holdfast.lock.ReadWriteLock;
import java.time.Instant;
import java.util.concurrent.Future;

/** Who holds what, and ending a grant by force. */
interface HolderTests {
  @ContractTest
  default void holdersSayWhoHowAndForHowLong(Scenario s, LockFactory a, LockFactory b)
      throws Exception {
    Instant start = Instant.now();
    s.eachKind(
        (kind, name) -> {
          assertThat(b.get(name).isLocked()).isFalse();
          try (Lease lease = kind.of(a, name).acquire(PATIENCE)) {
            assertThat(b.get(name).isLocked()).isTrue();
            assertThat(b.holders()).extracting(Holder::name).containsOnlyOnce(name);
            assertThat(b.get(name).holders())
                .singleElement()
                .satisfies(
                    holder -> {
                      assertThat(holder.name()).isEqualTo(name);
                      assertThat(holder.mode()).isEqualTo(kind.mode());
                      assertThat(holder.host()).isNotBlank();
                      assertThat(holder.process()).isEqualTo(ProcessHandle.current().pid());
                      assertThat(holder.since())
                          .isBetween(start.minusSeconds(1), Instant.now().plusSeconds(1));
                      assertThat(holder.timeLeft())
                          .isPositive()
                          .isLessThan(s.atExpiryOf(s.longLease));
                    });
          }
          assertThat(b.get(name).isLocked()).isFalse();
        });
    assertThat(b.holders()).isEmpty();
  }

  @ContractTest
  default void waitersAreNotHolders(Scenario s, LockFactory a, LockFactory b) throws Exception {
    s.eachKind(
        (kind, name) -> {
          Lease held = s.hold(a.get(name));
          Future<Lease> waiter = kind.of(b, name).acquireAsync(PATIENCE);
          settle(b);
          assertThat(b.get(name).holders()).hasSize(1);
          held.close();
          result(waiter).close();
        });
  }

  @ContractTest(needs = READ_WRITE)
  default void readLockListsOnlyReaders(Scenario s) throws Exception {
    ReadWriteLock sides = s.open().readWrite("n");
    try (Lease writing = sides.writeLock().acquire(PATIENCE)) {
      assertThat(sides.readLock().isLocked()).isFalse();
    }
    s.hold(sides.readLock());
    s.hold(sides.readLock());
    assertThat(sides.readLock().holders())
        .extracting(Holder::grant)
        .hasSize(2)
        .doesNotHaveDuplicates();
  }

  @ContractTest
  default void timeoutSaysWhoWasInTheWay(Scenario s) throws Exception {
    Lock lock = s.open().get("stock:42");
    s.hold(s.open().get("stock:42"));
    long process = ProcessHandle.current().pid();
    assertThatExceptionOfType(LockTimeoutException.class)
        .isThrownBy(() -> lock.acquire(MOMENT))
        .withMessageContainingAll("stock:42", Long.toString(process))
        .satisfies(e -> assertThat(e.holder().map(Holder::process)).contains(process));
  }

  @ContractTest
  default void forceReleaseEndsThatGrantOnlyAndItsHolderLearns(Scenario s) throws Exception {
    LockFactory a = s.open(s.shortLease);
    LockFactory b = s.open();
    s.eachKind(
        (kind, name) -> {
          Lease evicted = s.hold(kind.of(a, name));
          Holder holder = b.get(name).holders().get(0);
          Future<Lease> waiter = b.get(name).acquireAsync(PATIENCE);
          assertThat(b.forceRelease(holder)).isTrue();

          try (Lease next = result(waiter)) {
            assertEndsWithin(s.shortLease, () -> awaitLoss(evicted));
            assertLost(evicted::close);
            assertThat(b.forceRelease(holder)).isFalse();
            assertBusy(a.get(name));
          }
        });
  }

  @ContractTest
  default void forceReleaseSparesALaterGrantToTheSameThread(LockFactory locks) throws Exception {
    Lock lock = locks.get("n");
    Holder earlier = lock.withLock(PATIENCE, lease -> lock.holders().get(0));
    Style.LOCK.guard(
        lock,
        lease -> {
          assertThat(locks.forceRelease(earlier)).isFalse();
          assertThat(lock.isLocked()).isTrue();
        });
  }

  @ContractTest(needs = READ_WRITE)
  default void forceReleaseOfOneReaderSparesTheOthers(Scenario s) throws Exception {
    LockFactory locks = s.open(s.shortLease);
    Lock read = locks.readWrite("n").readLock();
    Lease evicted = s.hold(read);
    Holder holder = read.holders().get(0);
    Lease spared = s.hold(read);

    assertThat(locks.forceRelease(holder)).isTrue();
    awaitLoss(evicted);
    assertThat(read.holders()).hasSize(1);
    spared.close();
  }
}
