package dev.holdfast.lock.hazelcast;

import static java.util.Objects.requireNonNull;

import com.hazelcast.core.HazelcastInstance;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.spi.Settings;
import java.util.List;

/**
 * Locks over the application's own Hazelcast client or member, which stays open when the factory is
 * closed. They live in the map {@code holdfast}.
 */
public final class HazelcastLocks {
  private HazelcastLocks() {}

  /** As {@link #over(HazelcastInstance, String)}, with the default options. */
  public static LockFactory over(HazelcastInstance instance) {
    return over(instance, "");
  }

  /**
   * Opens a factory.
   *
   * @param options as in a URL's query, such as {@code lease=10s&namespace=shop:}
   * @throws LockConfigurationException if an option is wrong, or the map is seen to be configured
   *     in a way that could lose a lock
   * @throws LockUnavailableException if the cluster does not answer within the {@code timeout}
   */
  public static LockFactory over(HazelcastInstance instance, String options) {
    return new HazelcastProvider()
        .openOver(List.of(requireNonNull(instance, "instance")), Settings.parse(options));
  }
}
