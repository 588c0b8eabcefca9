package dev.holdfast.lock.redlock;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.contract.DistributedLockContract;
import dev.holdfast.lock.testkit.contract.Route;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The contract on a fleet that no test harms. */
@Execution(ExecutionMode.CONCURRENT)
abstract class RedLockContract extends DistributedLockContract {
  /** Started together, so that their quarantines overlap. They end with the JVM. */
  static final Fleet THREE = new Fleet(3);

  static final Fleet FIVE = new Fleet(5);
  static final Fleet TWO_DEAD = new Fleet(5);

  static {
    List.of(TWO_DEAD.master(0), TWO_DEAD.master(3)).forEach(RedisServer::kill);
  }

  private final Fleet fleet;

  RedLockContract(Fleet fleet) {
    this.fleet = fleet;
    fleet.awaitQuarantine(longLease());
  }

  @Override
  protected String url() {
    return fleet.url();
  }

  @Override
  protected Set<Capability> capabilities() {
    return Set.of(Capability.FENCING, Capability.READ_WRITE);
  }

  @Override
  protected Route route() {
    return fleet.route("");
  }

  @Override
  protected List<String> leftovers(String namespace) {
    return fleet.leftovers(namespace);
  }
}
