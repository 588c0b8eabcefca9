package dev.holdfast.lock.hazelcast;

import static com.hazelcast.config.EvictionPolicy.LFU;
import static com.hazelcast.config.EvictionPolicy.LRU;
import static com.hazelcast.config.EvictionPolicy.RANDOM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import com.hazelcast.config.EvictionPolicy;
import com.hazelcast.config.InMemoryFormat;
import com.hazelcast.config.MapConfig;
import com.hazelcast.config.MapStoreConfig;
import com.hazelcast.config.NearCacheConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.MapStoreAdapter;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.hazelcast.HazelcastCluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Settings that were meant for caches, and that reach our map through a wildcard. */
class MapSettingsTest {
  private static final String OPTIONS = "timeout=30s";

  static Stream<Arguments> unsafeSettings() {
    MapStoreConfig database = new MapStoreConfig().setImplementation(new Database());
    return Stream.of(
        Arguments.of("expires entries", true, new MapConfig("*").setTimeToLiveSeconds(600)),
        Arguments.of("expires entries", true, new MapConfig("default").setMaxIdleSeconds(600)),
        Arguments.of("has a map store", true, new MapConfig("*").setMapStoreConfig(database)),
        Arguments.of("evicts entries", true, evicting(LRU)),
        Arguments.of("evicts entries", true, evicting(LFU)),
        Arguments.of("evicts entries", false, evicting(RANDOM)),
        Arguments.of("no synchronous backup", false, new MapConfig("*").setBackupCount(0)));
  }

  private static MapConfig evicting(EvictionPolicy policy) {
    MapConfig map = new MapConfig("*");
    map.getEvictionConfig().setEvictionPolicy(policy).setSize(10_000);
    return map;
  }

  @ParameterizedTest(name = "{index}: {0}")
  @Execution(CONCURRENT)
  @MethodSource("unsafeSettings")
  void refusesAMapThatCouldLoseALock(String fault, boolean clientCanTell, MapConfig map) {
    try (HazelcastCluster cluster = HazelcastCluster.start(1, config -> config.addMapConfig(map))) {
      HazelcastInstance instance = clientCanTell ? cluster.newClient() : cluster.member(0);

      assertThatThrownBy(() -> HazelcastLocks.over(instance, OPTIONS))
          .isInstanceOf(LockConfigurationException.class)
          .hasMessageContainingAll("'holdfast'", fault);
      assertThat(instance.getMap(LockMap.NAME).keySet()).isEmpty();
    }
  }

  @Test
  @Execution(CONCURRENT)
  void aConfigurationOfItsOwnWinsOverTheWildcard() {
    try (HazelcastCluster cluster =
            HazelcastCluster.start(
                1,
                config ->
                    config.addMapConfig(evicting(LRU)).addMapConfig(new MapConfig("holdfast")));
        LockFactory locks = HazelcastLocks.over(cluster.member(0), OPTIONS)) {
      assertThat(locks.get("free").isLocked()).isFalse();
    }
  }

  @Test
  @Execution(CONCURRENT)
  void staleCachesAreNeverRead() throws InterruptedException {
    NearCacheConfig stale = new NearCacheConfig("*").setInvalidateOnChange(false);
    MapConfig map =
        new MapConfig("*")
            .setNearCacheConfig(new NearCacheConfig(stale).setCacheLocalEntries(true))
            .setReadBackupData(true)
            .setPerEntryStatsEnabled(true)
            .setInMemoryFormat(InMemoryFormat.OBJECT);
    try (HazelcastCluster cluster = HazelcastCluster.start(1, config -> config.addMapConfig(map));
        LockFactory a = HazelcastLocks.over(cluster.member(0), OPTIONS);
        LockFactory b =
            HazelcastLocks.over(
                cluster.newClient(config -> config.addNearCacheConfig(stale)), OPTIONS)) {
      for (List<LockFactory> turn : List.of(List.of(a, b), List.of(b, a))) {
        LockFactory rival = turn.get(1);
        assertThat(rival.get("cached").isLocked()).isFalse();
        try (Lease lease = turn.get(0).get("cached").acquire(Duration.ofSeconds(30))) {
          assertThat(rival.get("cached").isLocked()).isTrue();
          assertThat(rival.get("cached").tryAcquire(Duration.ofMillis(200))).isEmpty();
          assertThat(lease.isValid()).isTrue();
        }
      }
    }
  }

  private static final class Database extends MapStoreAdapter<Object, Object> {
    private final Map<Object, Object> rows = new ConcurrentHashMap<>();

    @Override
    public void store(Object key, Object value) {
      rows.put(key, value);
    }

    @Override
    public Object load(Object key) {
      return rows.get(key);
    }

    @Override
    public void delete(Object key) {
      rows.remove(key);
    }
  }
}
