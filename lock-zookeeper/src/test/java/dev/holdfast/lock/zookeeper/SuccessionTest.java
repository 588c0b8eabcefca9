package dev.holdfast.lock.zookeeper;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.core.spi.Access;
import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.core.spi.Store;
import dev.holdfast.lock.spi.Settings;
import org.junit.jupiter.api.Test;

/** The number of a grant that followed a release in the same session, and so had no listing. */
class NumberTest extends ZooKeeperTestBase {
  private static final Signals UNHEARD =
      new Signals() {
        @Override
        public void retry() {}

        @Override
        public void lost(String reason) {}
      };

  @Test
  void staysTheSameAsOthersJoinTheQueue() throws Exception {
    Settings settings = Settings.parse(options);
    Client client = Client.over(curator(Servers.SHARED.connectString()));
    Store store = closing(new ZooKeeperStore(Connection.open(client, settings), settings));
    Claim first = queued(store, 1);
    Claim second = queued(store, 2);
    first.release().get(30, SECONDS);
    assertThat(second.attempt(true).get(30, SECONDS)).isInstanceOf(Answer.Granted.class);

    long number = second.number().get(30, SECONDS);
    queued(store, 3);
    assertThat(second.number().get(30, SECONDS)).isEqualTo(number);
    second.release().get(30, SECONDS);
  }

  private static Claim queued(Store store, long serial) throws Exception {
    ClaimSpec spec = new ClaimSpec("n", "test.", serial, Access.EXCLUSIVE, true, PATIENCE, null);
    Claim claim = store.claim(spec, UNHEARD);
    claim.attempt(true).get(30, SECONDS);
    return claim;
  }
}
