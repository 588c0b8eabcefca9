package dev.holdfast.lock.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Acquirable;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.Semaphore;
import dev.holdfast.lock.core.PuppetStore.PuppetClaim;
import dev.holdfast.lock.core.spi.Release;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The permits of one factory, which wait in one line with a claim for each place. */
class PermitGateTest extends PuppetTest {
  private final Semaphore two = locks.semaphore("a", 2);

  private static List<CompletableFuture<Lease>> ask(Acquirable what, int count) {
    return Stream.generate(() -> what.acquireAsync(LONG)).limit(count).toList();
  }

  private List<Long> released() {
    return store.claims.stream()
        .filter(claim -> !claim.releases.isEmpty())
        .map(claim -> claim.number)
        .toList();
  }

  @Test
  void aCrowdClaimsNoMoreThanThePermits() {
    List<CompletableFuture<Lease>> crowd = ask(two, 50);
    store.claims.forEach(PuppetClaim::grant);

    assertThat(store.claims).hasSize(2);
    assertThat(crowd)
        .filteredOn(CompletableFuture::isDone)
        .containsExactlyElementsOf(crowd.subList(0, 2));
  }

  @Test
  void eachHolderHasItsOwnClaimHoweverManyCome() {
    List<CompletableFuture<Lease>> crowd = ask(locks.semaphore("a", 1_000), 1_000);
    for (int i = 0; i < store.claims.size(); i++) {
      store.claims.get(i).grant();
    }

    assertThat(store.claims).hasSize(1_000);
    assertThat(crowd).allMatch(permit -> granted(permit).isValid());
  }

  @Test
  void aPermitIsPassedOnAndTheHeirsPlaceIsKeptOnlyWhileOthersWait() {
    List<CompletableFuture<Lease>> crowd = ask(two, 3);
    store.claims.get(0).grant();
    store.claims.get(1).refuse();

    assertThat(granted(crowd.get(0)).closeAsync()).isCompleted();
    assertThat(released()).isEmpty();
    assertThat(crowd.get(2)).isNotDone();

    CompletableFuture<Void> closed = granted(crowd.get(1)).closeAsync();
    assertThat(granted(crowd.get(2)).isValid()).isTrue();
    assertThat(released()).containsExactly(2L);
    assertThat(closed).isNotDone();
    claim().releases.get(0).complete(Release.ABSENT);
    assertThat(closed).isCompleted();
    assertThat(store.claims).hasSize(2);
  }

  @Test
  void aPermitIsNotPassedOnOnceTheTurnIsOver() {
    List<CompletableFuture<Lease>> crowd = ask(two, 2);
    store.claims.get(0).grant();
    store.claims.get(1).refuse();
    clock.advanceMillis(10);

    var unused = granted(crowd.get(0)).closeAsync();

    assertThat(crowd.get(1)).isNotDone();
    assertThat(released()).containsExactly(1L);
  }

  @Test
  void oneGrantAfterAnOutageDoesNotMakeTheSemaphoreFull() {
    var unused = two.acquireAsync(LONG);
    CompletableFuture<Lease> second = two.acquireAsync(Duration.ofMillis(600));
    clock.advanceMillis(599);
    store.claims.forEach(claim -> claim.attempts.get(0).completeExceptionally(new IOException()));
    store.claims.get(0).signals.retry();
    store.claims.get(0).grant();

    clock.advanceMillis(20);
    store.claims.get(1).grant();

    assertThat(granted(second).isValid()).isTrue();
  }

  @Test
  void aLostPermitEndsNoOtherAndMakesRoom() {
    List<CompletableFuture<Lease>> crowd = ask(two, 3);
    store.claims.forEach(PuppetClaim::grant);

    store.claims.get(0).signals.lost("evicted");

    assertThat(granted(crowd.get(0)).isValid()).isFalse();
    assertThat(granted(crowd.get(1)).isValid()).isTrue();
    assertThat(crowd.get(2)).isNotDone();
    claim().grant();
    assertThat(granted(crowd.get(2)).isValid()).isTrue();
  }

  @Test
  void oneAttemptAsksTheStoreThoughOthersWaitHere() {
    var unused = two.acquireAsync(LONG);
    claim().refuse();

    CompletableFuture<Lease> once = two.acquireAsync(Duration.ZERO);
    claim().grant();

    assertThat(granted(once).isValid()).isTrue();
  }

  @Test
  void aSilentStoreIsNotTakenForAFullSemaphore() {
    var unused = two.acquireAsync(LONG);
    claim().grant();

    CompletableFuture<Lease> second = two.acquireAsync(Duration.ofSeconds(1));
    clock.advanceMillis(2_100);

    assertThat(failureOf(second)).isInstanceOf(LockUnavailableException.class);
  }

  @Test
  void aWaiterThatLeavesTakesTheLatestPlaceWithIt() {
    List<CompletableFuture<Lease>> crowd = ask(two, 2);
    store.claims.forEach(PuppetClaim::refuse);

    crowd.get(0).cancel(false);

    assertThat(released()).containsExactly(2L);
    store.claims.get(0).signals.retry();
    store.claims.get(0).grant();
    assertThat(granted(crowd.get(1)).isValid()).isTrue();
  }
}
