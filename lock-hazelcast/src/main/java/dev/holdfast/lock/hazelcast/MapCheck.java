package dev.holdfast.lock.hazelcast;

import com.hazelcast.cluster.Member;
import com.hazelcast.config.EvictionPolicy;
import com.hazelcast.config.MapConfig;
import com.hazelcast.core.EntryView;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import dev.holdfast.lock.LockConfigurationException;
import java.util.UUID;

/**
 * Refuses a map that could forget a lock or bring one back, as it may under a wildcard or default
 * configuration that was meant for caches.
 *
 * <p>Adding a configuration of our own is no way out: it would lose to a wildcard, and would
 * replace the split-brain protection of the default one.
 */
final class MapCheck {
  private MapCheck() {}

  /** Blocks. */
  static void requireFitForLocks(HazelcastInstance instance, IMap<Object, Object> map) {
    if (instance.getLocalEndpoint() instanceof Member) {
      MapConfig config = instance.getConfig().findMapConfig(LockMap.NAME);
      refuseIf(config.getBackupCount() == 0, "has no synchronous backup");
      refuseIf(
          config.getEvictionConfig().getEvictionPolicy() != EvictionPolicy.NONE
              || config.getEvictionConfig().getComparator() != null
              || config.getEvictionConfig().getComparatorClassName() != null,
          "evicts entries");
    }
    String probe = "probe/" + UUID.randomUUID();
    try {
      checkBehaviour(map, probe);
    } finally {
      map.delete(probe);
    }
  }

  /** A client cannot read the members' configuration, but can see what becomes of an entry. */
  private static void checkBehaviour(IMap<Object, Object> map, String probe) {
    map.set(probe, "");
    map.putIfAbsent(probe, "");
    EntryView<Object, Object> entry = map.getEntryView(probe);
    refuseIf(entry == null || entry.getExpirationTime() != Long.MAX_VALUE, "expires entries");
    // Without full statistics, a member records use only to choose which entries to evict.
    boolean recordsUse = entry.getLastAccessTime() > 0 || entry.getHits() > 0;
    refuseIf(recordsUse && entry.getCreationTime() <= 0, "evicts entries");
    map.evict(probe);
    refuseIf(map.containsKey(probe), "has a map store");
  }

  private static void refuseIf(boolean unfit, String fault) {
    if (unfit) {
      throw new LockConfigurationException(
          "The Hazelcast map '%1$s' %2$s, which is not safe for locks. On the members, give '%1$s' a map configuration of its own, with a backup and with no eviction, expiry or map store."
              .formatted(LockMap.NAME, fault));
    }
  }
}
