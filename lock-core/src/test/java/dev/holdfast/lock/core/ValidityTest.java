package dev.holdfast.lock.core;

import static dev.holdfast.lock.core.PuppetStore.last;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.core.spi.Answer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ValidityTest extends PuppetTest {
  @Test
  void runsFromTheRequestLessDrift() {
    CompletableFuture<Lease> asked = ask(LONG);
    clock.advanceMillis(1_500);
    claim().grant();
    Lease lease = granted(asked);
    clock.pauseMillis(9_000 - 90 - 2 - 1_500 - 1);
    assertThat(lease.isValid()).isTrue();
    clock.pauseMillis(1);
    assertThat(lease.isValid()).isFalse();
  }

  @Test
  void isRenewedAtAThirdOfTheLease() {
    Lease lease = hold(locks.get("a"));
    for (int renewals = 0; renewals < 10; renewals++) {
      clock.advanceMillis(2_999);
      assertThat(claim().renewals).hasSize(renewals);
      clock.advanceMillis(1);
      last(claim().renewals).complete(Duration.ofSeconds(9));
    }
    assertThat(lease.isValid()).isTrue();
  }

  @Test
  void aSlowRenewalCountsFromWhenItWasSent() {
    Lease lease = hold(locks.get("a"));
    clock.advanceMillis(8_000);
    assertThat(claim().renewals).hasSizeGreaterThan(1);
    claim().renewals.get(0).complete(Duration.ofSeconds(9));
    clock.advanceMillis(3_900);
    assertThat(lease.isValid()).isTrue();
    clock.advanceMillis(10);
    assertThat(lease.isValid()).isFalse();
  }

  @Test
  void aRenewalAnsweredAfterTheEndRevivesNothing() {
    Lease lease = hold(locks.get("a"));
    AtomicInteger told = new AtomicInteger();
    lease.onLost(told::incrementAndGet);
    clock.advanceMillis(3_000);
    clock.pauseMillis(6_000);
    last(claim().renewals).complete(Duration.ofSeconds(9));
    assertThat(told).hasValue(1);
    assertThat(lease.isValid()).isFalse();
    assertThat(claim().releases).hasSize(1);
    assertThat(failureOf(lease.closeAsync())).isInstanceOf(LockLostException.class);
    assertThat(lease.closeAsync()).isCompleted();
  }

  @Test
  void aGrantThatArrivesAfterItsLeaseIsNeverHandedOut() {
    CompletableFuture<Lease> asked = fixed(1).acquireAsync(LONG);
    clock.advanceMillis(1_000);
    claim().grant();
    assertThat(asked).isNotDone();
    assertThat(store.claims.get(0).releases).hasSize(1);
    claim().grant();
    assertThat(granted(asked).isValid()).isTrue();
  }

  @Test
  void aFixedLeaseIsNotRenewedAndIsReleasedAtItsEnd() {
    Lease lease = hold(fixed(30));
    clock.advanceMillis(29_600);
    assertThat(lease.isValid()).isTrue();
    clock.advanceMillis(100);
    assertThat(claim().renewals).isEmpty();
    assertThat(claim().releases).hasSize(1);
    assertThat(failureOf(lease.closeAsync())).hasMessageContaining("fixed lease of 30000 ms");
  }

  @Test
  void aFixedLeaseLongerThanTheStoreAllowsIsRenewedUpToItsEnd() {
    CompletableFuture<Lease> asked = fixed(12).acquireAsync(LONG);
    last(claim().attempts).complete(new Answer.Granted(Duration.ofSeconds(9)));
    clock.advanceMillis(3_000);
    Duration rest = last(claim().renewalsAskedFor);
    assertThat(rest).isBetween(Duration.ofMillis(8_970), Duration.ofMillis(9_100));
    last(claim().renewals).complete(rest);
    clock.advanceMillis(8_800);
    assertThat(granted(asked).isValid()).isTrue();
    clock.advanceMillis(100);
    assertThat(granted(asked).isValid()).isFalse();
    assertThat(claim().renewals).hasSize(1);
  }

  @Test
  void aLossThatOvertakesItsGrantVoidsTheGrant() {
    CompletableFuture<Lease> asked = ask(LONG);
    claim().signals.lost("session expired");
    store.claims.get(0).grant();
    assertThat(asked).isNotDone();
    assertThat(store.claims).hasSize(2);
  }
}
