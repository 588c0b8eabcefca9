package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Checks.assertBusy;
import static dev.holdfast.lock.testkit.contract.Checks.assertFree;
import static dev.holdfast.lock.testkit.contract.Checks.assertSoonFree;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.LockKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Any text is a name, and different names never interfere. */
interface NameTests {
  @ContractTest
  default void namesThatStoresTreatSpeciallyAreIndependent(Scenario s) throws Exception {
    List<String> names =
        List.of(
            "a",
            "A",
            "a ",
            " a",
            "a/0",
            "a/",
            "/a",
            "a//0",
            "a%2F0",
            "a%252F0",
            "a+b",
            "a b",
            "a{b}",
            "{a}",
            "{}",
            "a}b",
            "{a",
            "a:",
            "a:a",
            "a@b",
            ".",
            "..",
            "a/..",
            "*",
            "?",
            "[a]",
            "a\\",
            "a\n",
            "a\0",
            "'\"",
            "%s",
            "$1",
            "zookeeper",
            "lock-0000000000",
            "\u00e9",
            "e\u0301",
            "锁",
            "🔒",
            "🔓",
            "\uffff",
            "x".repeat(1023),
            "x".repeat(1024),
            "锁".repeat(1024));
    LockFactory a = s.open();
    LockFactory b = s.open();
    List<Lease> leases = new ArrayList<>();
    for (String name : names) {
      leases.add(a.get(name).acquire(ZERO));
    }
    assertThat(b.holders()).extracting(Holder::name).containsExactlyInAnyOrderElementsOf(names);

    for (int i = 0; i < names.size(); i++) {
      assertBusy(b.get(names.get(i)));
      leases.get(i).close();
      assertSoonFree(s, b.get(names.get(i)));
    }
  }

  @ContractTest
  default void blankOverlongAndMalformedNamesAreRefused(Scenario s, LockFactory locks) {
    for (String name :
        List.of("", " \t\n", "\u2003\u3000", "x".repeat(1025), "half a pair \ud83d")) {
      for (LockKind kind : s.kinds()) {
        assertThatIllegalArgumentException().isThrownBy(() -> kind.of(locks, name));
      }
      assertThatIllegalArgumentException()
          .isThrownBy(() -> locks.runOnce(name, Instant.EPOCH, () -> {}));
    }
  }

  @ContractTest
  default void namespacesAreIndependent(Scenario s, LockFactory here) throws Exception {
    LockFactory there = s.elsewhere().open();
    s.hold(here.get("n"));
    assertThat(there.holders()).isEmpty();
    assertFree(there.get("n"));

    assertThat(result(here.claimTick("job", Instant.EPOCH))).isTrue();
    assertThat(result(there.claimTick("job", Instant.EPOCH))).isTrue();
  }
}
