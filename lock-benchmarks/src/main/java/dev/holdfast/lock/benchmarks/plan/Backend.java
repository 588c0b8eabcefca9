package dev.holdfast.lock.benchmarks.plan;

import static dev.holdfast.lock.benchmarks.contenders.Contender.BY_HAND;
import static dev.holdfast.lock.benchmarks.contenders.Contender.COUNTED_MAP;
import static dev.holdfast.lock.benchmarks.contenders.Contender.CURATOR;
import static dev.holdfast.lock.benchmarks.contenders.Contender.GUAVA;
import static dev.holdfast.lock.benchmarks.contenders.Contender.IMAP;
import static dev.holdfast.lock.benchmarks.contenders.Contender.REDISSON;
import static dev.holdfast.lock.benchmarks.contenders.Contender.REDISSON_MULTILOCK;
import static dev.holdfast.lock.benchmarks.contenders.Contender.REDISSON_REDLOCK;
import static dev.holdfast.lock.benchmarks.contenders.Contender.SPRING_PUBSUB;
import static dev.holdfast.lock.benchmarks.contenders.Contender.SPRING_SPIN;

import dev.holdfast.lock.benchmarks.contenders.Contender;
import dev.holdfast.lock.benchmarks.contenders.Operation;
import dev.holdfast.lock.spi.LockUrl;
import java.util.List;
import java.util.Locale;

/** A kind of store, and who else locks on it. */
public enum Backend {
  LOCAL,
  REDIS,
  SENTINEL,
  CLUSTER,
  REDLOCK,
  ZOOKEEPER,
  HAZELCAST;

  /**
   * Returns the backend that a URL names.
   *
   * @throws IllegalArgumentException if it names none
   */
  public static Backend of(LockUrl url) {
    return switch (url.scheme()) {
      case "local" -> LOCAL;
      case "redis", "rediss" -> REDIS;
      case "redis-sentinel", "rediss-sentinel" -> SENTINEL;
      case "redis-cluster", "rediss-cluster" -> CLUSTER;
      case "redlock" -> REDLOCK;
      case "zookeeper" -> ZOOKEEPER;
      case "hazelcast" -> HAZELCAST;
      default -> throw new IllegalArgumentException("No backend has the scheme " + url.scheme());
    };
  }

  List<Contender> peers() {
    return switch (this) {
      case LOCAL -> List.of(GUAVA, COUNTED_MAP, BY_HAND);
      case REDIS -> List.of(REDISSON, SPRING_SPIN, SPRING_PUBSUB);
      case SENTINEL, CLUSTER -> List.of(REDISSON);
      case REDLOCK -> List.of(REDISSON_REDLOCK, REDISSON_MULTILOCK);
      case ZOOKEEPER -> List.of(CURATOR);
      case HAZELCAST -> List.of(IMAP);
    };
  }

  boolean offers(Operation operation) {
    return switch (operation) {
      case FAIR -> this != REDLOCK && this != HAZELCAST;
      case SEMAPHORE -> this != REDLOCK;
      default -> true;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
