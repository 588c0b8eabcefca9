package dev.holdfast.lock.testkit.contract;

import dev.holdfast.lock.testkit.FaultProxy;

/** {@link LockContract}, and what a backend promises when networks and processes fail. */
public abstract class DistributedLockContract extends LockContract
    implements OutageTests, UnknownOutcomeTests, PartitionTests, ProcessTests {

  /**
   * Returns a new route to the store, with a {@link FaultProxy} before each server. A client on it
   * must have no other way to reach them. The test closes it.
   */
  @Override
  protected abstract Route route();
}
