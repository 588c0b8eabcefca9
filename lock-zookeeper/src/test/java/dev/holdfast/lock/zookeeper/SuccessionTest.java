package dev.holdfast.lock.zookeeper;

import static dev.holdfast.lock.testkit.Polling.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.LockConfigurationException;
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
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.zookeeper.ZooDefs.Ids;
import org.apache.zookeeper.ZooDefs.Perms;
import org.apache.zookeeper.data.ACL;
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
  void aDeletionThatIsLostStillComesBeforeTheSuccessorsNumberAndRelease() throws Exception {
    Claim first = queued(1);
    Claim second = queued(2);
    long earlier = first.number().get(30, SECONDS);

    proxy.hold(Direction.REQUESTS);
    CompletableFuture<Release> released = first.release();
    await().until(() -> proxy.pendingBytes(Direction.REQUESTS) > 0);
    proxy.cut();
    proxy.heal();
    await().ignoreExceptions().until(() -> second.attempt(true).get() instanceof Answer.Granted);

    assertThat(await().ignoreExceptions().until(() -> second.number().get(), number -> true))
        .isGreaterThan(earlier);
    second.release().get(30, SECONDS);
    assertThat(released).isCompletedWithValue(Release.DONE);
    assertThat(tickets("n")).isEmpty();
  }

  @Test
  void thereIsNoNumberWhileTheLastHoldersNodeStands() throws Exception {
    Claim first = queued(1);
    Claim second = queued(2);
    ACL noDeletion = new ACL(Perms.ALL & ~Perms.DELETE, Ids.ANYONE_ID_UNSAFE);
    Servers.INSPECTOR.setACL().withACL(Arrays.asList(noDeletion)).forPath(root + "/n");

    assertThatThrownBy(first.release()::join).hasCauseInstanceOf(LockConfigurationException.class);
    assertThat(second.attempt(true).get(30, SECONDS)).isInstanceOf(Answer.Granted.class);

    assertThatThrownBy(second.number()::join).hasMessageContaining("not deleted yet");
    Servers.INSPECTOR.setACL().withACL(Ids.OPEN_ACL_UNSAFE).forPath(root + "/n");
    first.release().get(30, SECONDS);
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
