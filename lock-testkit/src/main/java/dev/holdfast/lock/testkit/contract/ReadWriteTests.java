package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.Capability.READ_WRITE;
import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertFree;
import static dev.holdfast.lock.testkit.contract.Checks.assertSoonFree;
import static dev.holdfast.lock.testkit.contract.Checks.awaitLoss;
import static dev.holdfast.lock.testkit.contract.Checks.fixed;
import static dev.holdfast.lock.testkit.contract.Checks.numbered;
import static dev.holdfast.lock.testkit.contract.Checks.settle;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.eventually;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.results;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.ReadWriteLock;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** Readers share a name, and a writer has it alone. */
@SuppressWarnings("LockNotBeforeTry") // Each lock and unlock is a step under test.
interface ReadWriteTests {
  @ContractTest(needs = READ_WRITE)
  default void readersShareAndTheLastOneLetsAWriterIn(Scenario s) throws Exception {
    ReadWriteLock a = s.open().readWrite("n");
    ReadWriteLock b = s.open().readWrite("n");
    Lease last = s.hold(a.readLock());
    CyclicBarrier allInside = new CyclicBarrier(2 * Style.ALL.size());
    s.each(
        List.of(a, b),
        side ->
            s.each(Style.ALL, style -> style.guard(side.readLock(), lease -> allInside.await())));
    assertBusy(b.writeLock());

    last.close();
    assertSoonFree(s, b.writeLock());
  }

  @ContractTest(needs = READ_WRITE)
  default void racingWritersNeverMeetAnyone(Scenario s) throws Exception {
    Room room = new Room(100);
    s.each(
        List.of(s.open(), s.open()),
        locks ->
            s.each(
                Style.ALL,
                style -> {
                  for (int i = 0; i < 5; i++) {
                    style.guard(locks.readWrite("n").readLock(), lease -> room.visit());
                    style.guard(locks.readWrite("n").writeLock(), lease -> room.visitAlone());
                  }
                }));
  }

  @ContractTest(needs = READ_WRITE)
  default void waitingWriterHoldsBackNewReadersButNotReentry(Scenario s) throws Exception {
    Lock read = s.open().readWrite("n").readLock();
    Lock write = s.open().get("n");
    read.lock();
    Future<Lease> writer = write.acquireAsync(PATIENCE);
    eventually(() -> assertBusy(read));
    assertThat(read.withLock(ZERO, Lease::isValid)).isTrue();

    Future<Lease> laterReader = read.acquireAsync(PATIENCE);
    read.unlock();
    try (Lease writing = result(writer)) {
      assertThat(laterReader).isNotDone();
    }
    result(laterReader).close();
  }

  @ContractTest(needs = READ_WRITE)
  default void writerThatGivesUpLetsReadersIn(Scenario s) throws Exception {
    Lock read = s.open().readWrite("n").readLock();
    s.hold(read);
    Future<Lease> writer = s.open().get("n").acquireAsync(PATIENCE);
    eventually(() -> assertBusy(read));

    assertThat(writer.cancel(false)).isTrue();
    assertSoonFree(s, read);
  }

  @ContractTest(needs = READ_WRITE)
  default void eachReaderHasItsOwnExpiry(Scenario s) throws Exception {
    LockFactory a = s.open();
    LockFactory b = s.open();
    Lease longer = s.hold(a.readWrite("n", fixed(s.longLease)).readLock());
    Lease shorter = s.hold(b.readWrite("n", fixed(s.shortLease.dividedBy(2))).readLock());
    awaitLoss(shorter);
    eventually(() -> assertThat(a.get("n").holders()).hasSize(1));
    assertBusy(b.get("n"));

    longer.close();
    assertSoonFree(s, b.get("n"));
  }

  @ContractTest(needs = READ_WRITE)
  default void downgradeLetsReadersInAndKeepsWritersOut(Scenario s) throws Exception {
    ReadWriteLock a = s.open().readWrite("n");
    ReadWriteLock b = s.open().readWrite("n");
    a.writeLock().lock();
    assertThat(a.readLock().tryLock()).isTrue();
    assertBusy(b.readLock());

    a.writeLock().unlock();
    assertThat(a.writeLock().isHeldByCurrentThread()).isFalse();
    assertThat(a.readLock().isHeldByCurrentThread()).isTrue();
    assertSoonFree(s, b.readLock());
    assertBusy(b.writeLock());

    a.readLock().unlock();
    assertSoonFree(s, b.writeLock());
  }

  @ContractTest(needs = READ_WRITE)
  default void downgradeLetsNoWaitingWriterSlipIn(Scenario s) throws Exception {
    LockFactory a = s.open();
    LockFactory b = s.open();
    ReadWriteLock sides = a.readWrite("n");
    a.get("n").lock();
    List<Task> writers =
        Stream.of(a, b)
            .map(locks -> s.start(() -> locks.get("n").acquire(PATIENCE).close()).blocked())
            .toList();
    settle(b);

    sides.readLock().lock();
    sides.writeLock().unlock();
    settle(b);
    assertThat(writers).noneMatch(Future::isDone);

    sides.readLock().unlock();
    results(writers);
  }

  @ContractTest(needs = READ_WRITE)
  default void racingDowngradesNeverReadBesideAWriter(Scenario s) throws Exception {
    ReadWriteLock sides = s.open().readWrite("n");
    Room room = new Room(100);
    s.each(
        numbered(3),
        thread -> {
          for (int i = 0; i < 40; i++) {
            Style.LOCK.guard(
                sides.writeLock(),
                writing -> {
                  room.visitAlone();
                  sides.readLock().lock();
                });
            try {
              room.visit();
            } finally {
              sides.readLock().unlock();
            }
          }
        });
  }

  @ContractTest(needs = READ_WRITE)
  default void upgradeThrowsAndKeepsTheReadSide(Scenario s) throws Exception {
    LockFactory locks = s.open();
    Style.LOCK.guard(
        locks.readWrite("n").readLock(),
        reading -> {
          assertThatIllegalStateException().isThrownBy(locks.readWrite("n").writeLock()::lock);
          assertThatIllegalStateException().isThrownBy(locks.get("n")::tryLock);
          assertThatIllegalStateException().isThrownBy(locks.all(List.of("m", "n"))::lock);
          assertThat(reading.isValid()).isTrue();
        });
    assertSoonFree(s, locks.all(List.of("m", "n")));
  }

  @ContractTest(needs = READ_WRITE)
  default void readersShareSeveralNames(Scenario s) throws Exception {
    ReadWriteLock both = s.open().readWriteAll(List.of("x", "y"), LockOptions.defaults());
    LockFactory b = s.open();
    try (Lease reading = both.readLock().acquire(PATIENCE)) {
      assertFree(b.readWrite("y").readLock());
      assertBusy(b.get("x"));
      assertBusy(b.get("y"));
    }
    s.hold(both.writeLock());
    assertBusy(b.readWrite("y").readLock());
  }
}
