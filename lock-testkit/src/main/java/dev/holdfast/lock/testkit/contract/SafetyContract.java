package dev.holdfast.lock.testkit.contract;

/**
 * {@link DistributedLockContract} for a backend that promises less of its waits: they may starve,
 * they may not scale to hundreds, and nothing bounds them while the store is out of reach.
 * Ownership, leases, loss, unknown outcomes and clean-up are tested in full.
 */
public abstract class SafetyContract extends ContractBase
    implements UnknownOutcomeTests, PartitionTests, ProcessTests {

  /** As {@link DistributedLockContract#route}. */
  @Override
  protected abstract Route route();
}
