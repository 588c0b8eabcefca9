package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.Capability.FENCING;
import static dev.holdfast.lock.Capability.READ_WRITE;
import static dev.holdfast.lock.testkit.contract.Checks.fixed;
import static dev.holdfast.lock.testkit.contract.Checks.numbered;
import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.LockKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Tokens rise with each exclusive hold of a name. */
interface FencingTests {
  @ContractTest(needs = FENCING)
  default void tokensRiseAcrossClientsThreadsAndInterfaces(Scenario s) throws Exception {
    List<Long> tokens = new CopyOnWriteArrayList<>();
    s.race(
        (locks, style) -> {
          for (int i = 0; i < 15; i++) {
            style.guard(locks.get("n"), lease -> tokens.add(lease.fencingToken()));
          }
        });
    assertThat(tokens).isSorted().doesNotHaveDuplicates();
  }

  @ContractTest(needs = FENCING)
  default void tokensRiseAcrossExpiryIdlenessAndKinds(Scenario s, LockFactory a) throws Exception {
    List<Long> tokens = new ArrayList<>();
    tokens.add(s.hold(a.get("n", fixed(s.shortLease))).fencingToken());
    LockFactory b = s.open();
    for (LockKind kind : s.kinds()) {
      if (kind != LockKind.READ && kind != LockKind.PERMIT) {
        try (Lease lease = kind.of(b, "n").acquire(PATIENCE)) {
          tokens.add(lease.fencingToken("n"));
        }
        s.assertNothingLeft();
      }
    }
    tokens.add(s.hold(a.get("n")).fencingToken());
    assertThat(tokens).isSorted().doesNotHaveDuplicates();
  }

  @ContractTest(needs = FENCING)
  default void tokenIsFixedForAHoldAndItsReentries(Scenario s) throws Exception {
    Lock lock = s.open().get("n");
    Style.LOCK.guard(
        lock,
        lease -> {
          long token = lease.fencingToken();
          assertThat(lease.fencingToken("n")).isEqualTo(token);
          Style.WITH_LOCK.guard(lock, inner -> assertThat(inner.fencingToken()).isEqualTo(token));
          assertThatIllegalArgumentException().isThrownBy(() -> lease.fencingToken("other"));
        });
  }

  @ContractTest(needs = FENCING)
  default void severalNamesHaveATokenEach(Scenario s, LockFactory locks) throws Exception {
    List<String> names = numbered(3);
    Map<String, Long> earlier = new HashMap<>();
    for (String name : names) {
      earlier.put(name, locks.get(name).withLock(PATIENCE, Lease::fencingToken));
    }
    Lease lease = s.hold(locks.all(names));
    earlier.forEach((name, token) -> assertThat(lease.fencingToken(name)).isGreaterThan(token));
    assertThatIllegalStateException().isThrownBy(lease::fencingToken);
  }

  @ContractTest(needs = READ_WRITE)
  default void sharedHoldHasNoToken(Scenario s) throws Exception {
    Lease lease = s.hold(s.open().readWrite("n").readLock());
    assertThatThrownBy(lease::fencingToken).isInstanceOf(UnsupportedOperationException.class);
  }
}
