package dev.holdfast.lock;

import java.util.List;

/**
 * Lets a fixed number of holders in at once. A permit is a {@link Lease}, so a killed holder's
 * permit comes back. While the name is in use, a request that states another number of permits
 * fails with {@link LockConfigurationException}.
 */
public interface Semaphore extends Acquirable {
  /**
   * Asks the store who holds this name.
   *
   * @throws LockUnavailableException if the store gave no answer
   */
  List<Holder> holders();
}
