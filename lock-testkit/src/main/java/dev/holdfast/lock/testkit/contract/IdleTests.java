package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Checks.assertFree;
import static dev.holdfast.lock.testkit.contract.Checks.awaitLoss;
import static dev.holdfast.lock.testkit.contract.Checks.fixed;
import static dev.holdfast.lock.testkit.contract.Checks.settle;
import static dev.holdfast.lock.testkit.contract.Waits.MOMENT;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.eventually;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static dev.holdfast.lock.testkit.contract.Waits.sleep;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;

/** Names that nobody holds or waits for cost nothing. */
interface IdleTests {
  @ContractTest
  default void storeKeepsNothingAfterContentionOrExpiry(Scenario s, LockFactory a, LockFactory b)
      throws Exception {
    s.eachKind(
        (kind, name) -> {
          Lease held = s.hold(a.get(name));
          assertThat(s.leftovers()).as("what the fixture sees of a held lock").isNotEmpty();
          assertThat(kind.of(b, name).tryAcquire(MOMENT)).isEmpty();
          Future<Lease> waiter = kind.of(b, name, fixed(s.shortLease)).acquireAsync(PATIENCE);
          settle(b);
          held.close();
          awaitLoss(result(waiter));
        });
    s.assertNothingLeft();
  }

  @ContractTest
  default void namesUsedOnceAreForgotten(Scenario s, LockFactory locks) throws Exception {
    List<WeakReference<String>> names = new CopyOnWriteArrayList<>();
    s.each(Style.ALL, style -> useOnce(locks, style, names));
    useOnce(locks, Style.LOCK, names);
    s.assertNothingLeft();

    eventually(
        () -> {
          // Collections stop every test in this JVM, so they are spaced out.
          sleep(Duration.ofSeconds(1));
          System.gc();
          assertThat(names.stream().filter(name -> !name.refersTo(null)).count())
              .as("names still in the heap")
              .isLessThan(20);
        });
    assertFree(locks.get("the factory is still in use"));
  }

  private static void useOnce(LockFactory locks, Style style, List<WeakReference<String>> names)
      throws Exception {
    for (int i = 0; i < 50; i++) {
      String name = UUID.randomUUID().toString();
      names.add(new WeakReference<>(name));
      style.guard(locks.get(name), lease -> {});
    }
  }
}
