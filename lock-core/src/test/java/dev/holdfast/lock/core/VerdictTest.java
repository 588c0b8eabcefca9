package dev.holdfast.lock.core;

import static dev.holdfast.lock.core.PuppetStore.last;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockTimeoutException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Release;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** How waits end: busy and broken are never confused. */
class VerdictTest extends PuppetTest {
  @Test
  void aClientLibraryOfAnotherVersionIsAnErrorAndNotAHang() {
    store.brokenBy = new NoSuchMethodError("ClientInvocation.<init>");

    CompletableFuture<Lease> asked = ask(LONG);

    assertThat(failureOf(asked))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContainingAll("NoSuchMethodError", "version");
  }

  @Test
  void aStoreThatCannotPrepareAClaimFailsItsWaiterAndNoLaterOne() {
    store.beforeClaim =
        () -> {
          throw new IllegalStateException("no claim today");
        };
    assertThat(failureOf(ask(LONG)))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContaining("no claim today");

    store.beforeClaim =
        () -> {
          throw new NoClassDefFoundError("Client");
        };
    assertThat(failureOf(ask(LONG))).isInstanceOf(LockConfigurationException.class);

    store.beforeClaim = () -> {};
    assertThat(hold(locks.get("a")).isValid()).isTrue();
  }

  @Test
  void aShortWaitGivesTheStoreItsTimeout() {
    CompletableFuture<Lease> asked = ask(Duration.ofMillis(10));
    clock.advanceMillis(1_999);
    assertThat(asked).isNotDone();
    clock.advanceMillis(1);
    assertThat(failureOf(asked))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageContainingAll("the puppet", "no answer within 2000 ms");
  }

  @Test
  void aRefusalIsReportedOnceItsPlaceIsGoneOrSoonAfter() {
    CompletableFuture<Lease> tidy = ask(Duration.ZERO);
    claim().refuse();
    assertThat(tidy).isNotDone();
    last(claim().releases).complete(Release.ABSENT);
    assertThat(failureOf(tidy)).isInstanceOf(LockTimeoutException.class);
    assertThat(claim().attempts).hasSize(1);

    CompletableFuture<Lease> untidy = ask(Duration.ZERO);
    claim().refuse();
    clock.advanceMillis(100);
    assertThat(failureOf(untidy)).isInstanceOf(LockTimeoutException.class);
  }

  @Test
  void aStoreThatFallsSilentDuringTheWaitIsBrokenAndNotBusy() {
    CompletableFuture<Lease> asked = ask(Duration.ofMillis(2_500));
    claim().refuse();
    clock.advanceMillis(2_750);
    assertThat(failureOf(asked)).isInstanceOf(LockUnavailableException.class);
  }

  @Test
  void thoseQueuedBehindAFailingClaimGetItsFailure() {
    CompletableFuture<Lease> first = ask(LONG);
    CompletableFuture<Lease> second = ask(Duration.ZERO);
    last(claim().attempts).completeExceptionally(new LockUnavailableException("refused"));
    assertThat(failureOf(second))
        .isInstanceOf(LockUnavailableException.class)
        .hasMessageEndingWith("refused");
    clock.advanceMillis(10);
    claim().grant();
    assertThat(granted(first).isValid()).isTrue();
    assertThat(store.claims).hasSize(1);
  }

  @Test
  void aWrongSettingFailsEveryWaiterAtOnce() {
    List<CompletableFuture<Lease>> asked = List.of(ask(LONG), ask(LONG));
    last(claim().attempts).completeExceptionally(new LockConfigurationException("wrong"));
    assertThat(asked)
        .allSatisfy(
            each -> assertThat(failureOf(each)).isInstanceOf(LockConfigurationException.class));
  }

  @Test
  void aHintDuringAnAttemptIsNotLost() {
    CompletableFuture<Lease> asked = ask(LONG);
    claim().signals.retry();
    claim().refuse();
    assertThat(claim().attempts).hasSize(2);
    claim().refuse();
    clock.advanceMillis(999);
    assertThat(claim().attempts).hasSize(2);
    clock.advanceMillis(1);
    assertThat(claim().attempts).hasSize(3);
    assertThat(asked).isNotDone();
  }

  @Test
  void aCancelledWaitReleasesItsClaimAndLeavesNoAlarm() {
    ask(LONG).cancel(false);
    claim().grant();
    last(claim().releases).complete(Release.DONE);
    assertThat(clock.alarmsSet()).isZero();
  }

  @Test
  void aNameThatIsRefusedAtTheDeadlineIsBusyAndIsNotAskedForAgain() {
    CompletableFuture<Lease> asked =
        locks.all(List.of("a", "b", "c")).acquireAsync(Duration.ofSeconds(2));
    clock.advanceMillis(1_990);
    claim().grant();
    clock.advanceMillis(30);
    store.claims.get(2).grant();
    store.claims.get(1).refuse();
    clock.advanceMillis(230);
    assertThat(failureOf(asked)).isInstanceOf(LockTimeoutException.class);
    assertThat(store.claims).hasSize(3).allSatisfy(each -> assertThat(each.releases).hasSize(1));
  }
}
