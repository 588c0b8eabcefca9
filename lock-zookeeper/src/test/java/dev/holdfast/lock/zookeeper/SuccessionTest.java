package dev.holdfast.lock.zookeeper;

import static dev.holdfast.lock.testkit.Polling.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Access;
import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.core.spi.Store;
import dev.holdfast.lock.spi.Settings;
import dev.holdfast.lock.testkit.Direction;
import dev.holdfast.lock.testkit.FaultProxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A grant that follows a release in the same session, and so needs no listing. */
class SuccessionTest extends ZooKeeperTestBase {
  private final FaultProxy proxy = proxy();
  private final Store store = openStore();
  private final AtomicInteger hints = new AtomicInteger();
  private final Signals signals =
      new Signals() {
        @Override
        public void retry() {
          hints.incrementAndGet();
        }

        @Override
        public void lost(String reason) {}
      };

  @Test
  void itsNumberRisesAndStaysTheSameAsOthersJoinTheQueue() throws Exception {
    Claim first = queued(1);
    Claim second = queued(2);
    long earlier = first.number().get(30, SECONDS);
    CompletableFuture<Release> released = first.release();
    assertThat(second.attempt(true).get(30, SECONDS)).isInstanceOf(Answer.Granted.class);
    long number = second.number().get(30, SECONDS);

    queued(3);

    assertThat(number).isGreaterThan(earlier);
    assertThat(second.number().get(30, SECONDS)).isEqualTo(number);
    assertThat(released).isCompletedWithValue(Release.DONE);
    second.release().get(30, SECONDS);
  }

  @Test
  void onlyTheNextIsWokenAndBeforeTheDeletionIsAnswered() throws Exception {
    Claim first = queued(1);
    queued(2);
    queued(3);

    proxy.hold(Direction.REQUESTS);
    CompletableFuture<Release> released = first.release();

    await().until(() -> hints.get() == 1);
    assertThat(released).isNotDone();
    proxy.heal();
    released.get(30, SECONDS);
    assertThat(hints).hasValue(1);
  }

  @Test
  void aWriterThatIsDowngradingIsNotPassedOver() throws Exception {
    Claim writer = queued(1);
    Claim next = queued(2);

    proxy.hold(Direction.REQUESTS);
    CompletableFuture<Answer> reading = claim(3, Access.READ, writer).attempt(true);
    CompletableFuture<Release> released = writer.release();
    CompletableFuture<Answer> writing = next.attempt(true);
    assertThat(hints).hasValue(0);
    proxy.heal();

    assertThat(reading.get(30, SECONDS)).isInstanceOf(Answer.Granted.class);
    assertThat(writing.get(30, SECONDS)).isInstanceOf(Answer.Busy.class);
    assertThat(released.get(30, SECONDS)).isEqualTo(Release.DONE);
  }

  @Test
  void thereIsNoNumberWhileTheLastHoldersNodeStands() throws Exception {
    Claim first = queued(1);
    Claim second = queued(2);
    long earlier = first.number().get(30, SECONDS);

    proxy.hold(Direction.REQUESTS);
    CompletableFuture<Release> lost = first.release();
    proxy.cut();
    proxy.heal();
    assertThatThrownBy(() -> lost.get(30, SECONDS))
        .hasCauseInstanceOf(LockUnavailableException.class);
    await().ignoreExceptions().until(() -> second.attempt(true).get() instanceof Answer.Granted);

    await()
        .untilAsserted(
            () -> assertThatThrownBy(second.number()::get).hasMessageContaining("not deleted yet"));
    first.release().get(30, SECONDS);
    assertThat(second.number().get(30, SECONDS)).isGreaterThan(earlier);
    second.release().get(30, SECONDS);
  }

  private Store openStore() {
    Settings settings = Settings.parse(options);
    Client client = Client.over(curator(proxy.address()));
    return closing(new ZooKeeperStore(Connection.open(client, settings), settings));
  }

  private Claim claim(long serial, Access access, Claim downgradeOf) {
    return store.claim(
        new ClaimSpec("n", "test.", serial, access, true, PATIENCE, downgradeOf), signals);
  }

  private Claim queued(long serial) throws Exception {
    Claim claim = claim(serial, Access.EXCLUSIVE, null);
    claim.attempt(true).get(30, SECONDS);
    return claim;
  }
}
