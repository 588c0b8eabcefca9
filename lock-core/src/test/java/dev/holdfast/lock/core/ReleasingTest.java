package dev.holdfast.lock.core;

import static dev.holdfast.lock.core.PuppetStore.last;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.core.spi.Release;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ReleasingTest extends PuppetTest {
  @Test
  void findingNothingAtTheFirstTryIsALoss() {
    CompletableFuture<Void> closed = hold(locks.get("a")).closeAsync();
    last(claim().releases).complete(Release.ABSENT);
    assertThat(failureOf(closed)).isInstanceOf(LockLostException.class);
  }

  @Test
  void findingNothingAtARepeatIsNot() {
    CompletableFuture<Void> closed = hold(locks.get("a")).closeAsync();
    last(claim().releases).completeExceptionally(new IOException("cut"));
    assertThat(closed).isNotDone();
    clock.advanceMillis(10);
    last(claim().releases).complete(Release.ABSENT);
    assertThat(closed).isCompleted();
  }

  @Test
  void aSilentStoreLetsTheCallerGoAndIsAskedUntilItAnswers() {
    CompletableFuture<Void> closed = hold(locks.get("a")).closeAsync();
    clock.advanceMillis(2_000);
    assertThat(closed).isCompleted();
    clock.advanceMillis(600_000);
    int tries = claim().releases.size();
    while (claim().releases.size() == tries) {
      clock.advanceMillis(100);
    }
    last(claim().releases).complete(Release.DONE);
    assertThat(clock.alarmsSet()).isZero();
  }

  @Test
  void anAttemptThatMayStillLandIsChasedForOneLease() {
    ask(LONG).cancel(false);
    for (int millis = 0; millis < 12_000; millis += 10) {
      last(claim().releases).complete(Release.UNSETTLED);
      clock.advanceMillis(10);
    }
    assertThat(claim().releases).hasSizeBetween(15, 45);
    assertThat(clock.alarmsSet()).isZero();
  }

  @Test
  void theChaseCountsFromTheEndOfAnOutage() {
    ask(LONG).cancel(false);
    for (int millis = 0; millis < 20_000; millis += 10) {
      clock.advanceMillis(10);
    }
    int unanswered = claim().releases.size();

    for (int millis = 0; millis < 20_000; millis += 10) {
      last(claim().releases).complete(Release.UNSETTLED);
      clock.advanceMillis(10);
    }

    assertThat(claim().releases.size() - unanswered).isBetween(15, 45);
  }
}
