package dev.holdfast.lock.torture.faults;

import dev.holdfast.lock.torture.history.Event;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Consumer;

/** The stores that can be tortured. */
public enum Backend {
  REDIS,
  SENTINEL,
  CLUSTER,
  REDLOCK,
  ZOOKEEPER,
  HAZELCAST;

  /** Returns the backend that a command line names. */
  public static Backend named(String name) {
    return Arrays.stream(values())
        .filter(backend -> backend.toString().equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("Unknown backend '" + name + "'."));
  }

  /** Starts the servers. Where a store has two usual set-ups, odd and even seeds take one each. */
  public Testbed start(long seed, Consumer<Event> history) {
    boolean even = seed % 2 == 0;
    Forgetting forgetting = new Forgetting(history);
    return switch (this) {
      case REDIS -> new RedisTestbed(forgetting);
      case SENTINEL -> new SentinelTestbed(/* allAcknowledge= */ even, forgetting);
      case CLUSTER -> new ClusterTestbed(forgetting);
      case REDLOCK -> new RedLockTestbed(even ? 3 : 5, forgetting);
      case ZOOKEEPER -> new ZooKeeperTestbed();
      case HAZELCAST -> new HazelcastTestbed(/* isProtected= */ even, forgetting);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
