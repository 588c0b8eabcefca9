package dev.holdfast.lock.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockLostException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HandOverTest extends PuppetTest {
  @Test
  void passesTheHoldOnWithTheNextTokenAndNoStoreCall() {
    Lease first = hold(locks.get("a"));
    CompletableFuture<Lease> second = ask(LONG);
    assertThat(first.closeAsync()).isCompleted();
    assertThat(first.isValid()).isFalse();
    assertThat(granted(second).fencingToken()).isEqualTo(first.fencingToken() + 1).isEqualTo(1_025);
    assertThat(claim().releases).isEmpty();
    assertThat(store.claims).hasSize(1);
  }

  @Test
  void goesBackToTheStoreOnceTheTurnIsOver() {
    Lease first = hold(locks.get("a"));
    CompletableFuture<Lease> second = ask(LONG);
    clock.advanceMillis(10);
    assertThat(first.closeAsync()).isNotDone();
    assertThat(second).isNotDone();
    assertThat(store.claims.get(0).releases).hasSize(1);
    claim().grant();
    assertThat(granted(second).fencingToken()).isEqualTo(2_048);
  }

  @ParameterizedTest
  @CsvSource({"1, 4", "3, 2", "4, 1"})
  void aTurnOfFewHoldsGetsOvertime(int workMillis, int holdsInTurn) {
    Lease lease = hold(locks.get("a"));
    int holds = 0;
    for (; store.claims.size() == 1; holds++) {
      CompletableFuture<Lease> next = ask(LONG);
      clock.advanceMillis(workMillis);
      var unused = lease.closeAsync();
      claim().grant();
      lease = granted(next);
    }
    assertThat(holds).isEqualTo(holdsInTurn);
  }

  @Test
  void aTurnNeverRunsIntoTheNextNumbersTokens() {
    Lease lease = hold(locks.get("a"));
    for (int i = 0; i < 2 * Bid.HOLDS_PER_TURN; i++) {
      long token = lease.fencingToken();
      CompletableFuture<Lease> next = ask(LONG);
      var unused = lease.closeAsync();
      claim().grant();
      lease = granted(next);
      assertThat(lease.fencingToken()).isEqualTo(token + 1);
    }
    assertThat(store.claims).hasSize(3);
  }

  @Test
  void neverJoinsDifferentLeases() {
    Lease first = hold(locks.get("a"));
    CompletableFuture<Lease> second = fixed(1).acquireAsync(LONG);
    var unused = first.closeAsync();
    assertThat(second).isNotDone();
    assertThat(claim().spec.timeToLive()).hasSeconds(1);
  }

  @Test
  void theSecondHolderGetsItsWholeFixedLease() {
    Lease first = hold(fixed(3));
    CompletableFuture<Lease> second = fixed(3).acquireAsync(LONG);
    clock.advanceMillis(1);
    var unused = first.closeAsync();
    clock.advanceMillis(999);
    claim().renewals.get(0).complete(claim().renewalsAskedFor.get(0));
    clock.advanceMillis(3_000 - 32 - 1_000);
    assertThat(granted(second).isValid()).isTrue();
    clock.advanceMillis(1);
    assertThat(granted(second).isValid()).isFalse();
  }

  @Test
  void aLostHoldIsNotPassedOn() {
    Lease first = hold(locks.get("a"));
    CompletableFuture<Lease> second = ask(LONG);
    claim().signals.lost("evicted");
    assertThat(failureOf(first.closeAsync())).hasMessageEndingWith("evicted");
    assertThat(second).isNotDone();
    assertThat(store.claims).hasSize(2);
  }

  @Test
  void theSecondHolderGetsItsWholeFixedLeaseAfterASlowGrant() {
    CompletableFuture<Lease> first = fixed(3).acquireAsync(LONG);
    CompletableFuture<Lease> second = fixed(3).acquireAsync(LONG);
    clock.advanceMillis(1_500);
    claim().grant();
    var unused = granted(first).closeAsync();
    assertThat(claim().renewals).hasSize(1);
    claim().renewals.get(0).complete(claim().renewalsAskedFor.get(0));
    clock.advanceMillis(2_900);
    assertThat(granted(second).isValid()).isTrue();
  }

  @Test
  void aLossThatCrossesTheReleaseIsStillReported() {
    Lease lease = hold(locks.get("a"));
    List<CompletableFuture<Void>> closed = new ArrayList<>();
    // From inside the gate, both steps queue as they do behind another thread's.
    ((Bid) claim().signals)
        .gate.execute(
            () -> {
              claim().signals.lost("evicted");
              closed.add(lease.closeAsync());
            });
    clock.advanceMillis(2_000);
    assertThat(failureOf(closed.get(0))).isInstanceOf(LockLostException.class);
  }
}
