package dev.holdfast.lock.testkit.contract;

import static java.time.Duration.ZERO;

import dev.holdfast.lock.Capability;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.TestMethodOrder;

/** What a backend says of itself, and the topics that every form of the contract has. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class ContractBase
    implements OwnershipTests,
        NameTests,
        WaitingTests,
        LeaseTests,
        LossTests,
        FencingTests,
        AllNamesTests,
        ReadWriteTests,
        FairTests,
        SemaphoreTests,
        RunOnceTests,
        HolderTests,
        ListenerTests,
        ClosingTests,
        IdleTests,
        ThreadTests {

  /**
   * Returns the store's URL, without the options {@code lease}, {@code timeout} and {@code
   * namespace}.
   */
  protected abstract String url();

  /** Returns what the backend must offer. It must refuse the rest. */
  protected abstract Set<Capability> capabilities();

  /**
   * Lists the keys, nodes, watches and subscriptions that the store has for a namespace, which is
   * lower-case letters and digits and then a colon. What all names share, such as the namespace's
   * root or a token counter, is left out.
   */
  protected abstract List<String> leftovers(String namespace) throws Exception;

  /** Returns the lease in tests that wait for one to end. The store must agree to it as it is. */
  protected Duration shortLease() {
    return Duration.ofSeconds(2);
  }

  /**
   * Returns the lease in all other tests, which is the longest in use. The store must agree to it
   * as it is. A client must be able to reconnect in half of it.
   */
  protected Duration longLease() {
    return Duration.ofSeconds(10);
  }

  /** Returns how long the store may keep a hold beyond its lease because its timer is coarse. */
  protected Duration expiryLag() {
    return ZERO;
  }

  /** The forms of the contract that have a network make this abstract. */
  Route route() {
    throw new UnsupportedOperationException("This store has no network");
  }
}
