package dev.holdfast.lock.redlock;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.testkit.contract.Route;
import dev.holdfast.lock.testkit.contract.SafetyContract;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The promises that {@code strategy=multilock} keeps. */
@Execution(ExecutionMode.CONCURRENT)
class MultiLockContractTest extends SafetyContract {
  private static final String QUERY = "?strategy=multilock";

  private final Fleet fleet = RedLockContract.THREE;

  MultiLockContractTest() {
    // Grants know no quarantine here, but until it ends a key on a minority is listed as a holder.
    fleet.awaitQuarantine(longLease());
  }

  @Override
  protected String url() {
    return fleet.url() + QUERY;
  }

  @Override
  protected Set<Capability> capabilities() {
    return Set.of();
  }

  @Override
  protected Route route() {
    return fleet.route(QUERY);
  }

  @Override
  protected List<String> leftovers(String namespace) {
    return fleet.leftovers(namespace);
  }
}
