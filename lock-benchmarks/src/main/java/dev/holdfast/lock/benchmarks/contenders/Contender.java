package dev.holdfast.lock.benchmarks.contenders;

import static dev.holdfast.lock.benchmarks.contenders.Operation.ANNOTATION;
import static dev.holdfast.lock.benchmarks.contenders.Operation.BUSY;
import static dev.holdfast.lock.benchmarks.contenders.Operation.FAIR;
import static dev.holdfast.lock.benchmarks.contenders.Operation.FIXED_LEASE;
import static dev.holdfast.lock.benchmarks.contenders.Operation.IS_LOCKED;
import static dev.holdfast.lock.benchmarks.contenders.Operation.LEASE;
import static dev.holdfast.lock.benchmarks.contenders.Operation.LOCK;
import static dev.holdfast.lock.benchmarks.contenders.Operation.MULTI;
import static dev.holdfast.lock.benchmarks.contenders.Operation.MULTI_LARGE;
import static dev.holdfast.lock.benchmarks.contenders.Operation.READ;
import static dev.holdfast.lock.benchmarks.contenders.Operation.REENTRY;
import static dev.holdfast.lock.benchmarks.contenders.Operation.SEMAPHORE;
import static dev.holdfast.lock.benchmarks.contenders.Operation.TRY_LOCK;
import static dev.holdfast.lock.benchmarks.contenders.Operation.WITH_LOCK;
import static dev.holdfast.lock.benchmarks.contenders.Operation.WRITE;

import java.util.Arrays;
import java.util.Locale;

/** The libraries that are measured, each with its default settings. */
public enum Contender {
  HOLDFAST,
  /** Redisson's {@code RLock} and its other locks; for the annotation, an aspect over them. */
  REDISSON,
  /** Spring Integration's {@code RedisLockRegistry}, polling. */
  SPRING_SPIN,
  /** Spring Integration's {@code RedisLockRegistry}, woken by messages. */
  SPRING_PUBSUB,
  /** {@code RedissonRedLock}, which needs a majority of the masters. */
  REDISSON_REDLOCK,
  /** {@code RedissonMultiLock}, which needs all of the masters. */
  REDISSON_MULTILOCK,
  /** Curator's {@code InterProcessMutex} and its other recipes. */
  CURATOR,
  /** Hazelcast's {@code IMap.lock}. */
  IMAP,
  /** Guava's {@code Striped.lazyWeakLock}. */
  GUAVA,
  /** A reference-counted {@code ConcurrentHashMap} of {@code ReentrantLock}s. */
  COUNTED_MAP,
  /** No peer, but the annotation's baseline: Holdfast's lock, called by hand with no proxy. */
  BY_HAND;

  /**
   * Finds a contender by the name that {@link #toString} gives it.
   *
   * @throws IllegalArgumentException listing the names, if there is none
   */
  public static Contender named(String name) {
    return Arrays.stream(values())
        .filter(contender -> contender.toString().equalsIgnoreCase(name.strip()))
        .findAny()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No contender is named '%s'. Choose from %s."
                        .formatted(name, Arrays.toString(values()))));
  }

  /** Connects to the store at a Holdfast URL. */
  public Client open(String url) {
    return switch (this) {
      case HOLDFAST -> new HoldfastLocks(url);
      case REDISSON -> new RedissonLocks(url);
      case SPRING_SPIN -> SpringRegistryLocks.spinning(url);
      case SPRING_PUBSUB -> SpringRegistryLocks.subscribing(url);
      case REDISSON_REDLOCK -> RedissonMastersLocks.majority(url);
      case REDISSON_MULTILOCK -> RedissonMastersLocks.unanimous(url);
      case CURATOR -> new CuratorLocks(url);
      case IMAP -> new HazelcastMapLocks(url);
      case GUAVA -> new StripedLocks();
      case COUNTED_MAP -> new CountedMapLocks();
      case BY_HAND -> new HandWrittenLocks(url);
    };
  }

  /** Says whether {@link Client#cycle} offers this operation. */
  public boolean supports(Operation operation) {
    return switch (this) {
      case HOLDFAST, REDISSON -> true;
      case SPRING_SPIN, SPRING_PUBSUB, GUAVA ->
          isAny(operation, LOCK, TRY_LOCK, WITH_LOCK, LEASE, REENTRY, BUSY);
      case REDISSON_REDLOCK -> isAny(operation, LOCK, TRY_LOCK, FIXED_LEASE);
      case REDISSON_MULTILOCK -> isAny(operation, LOCK, FIXED_LEASE);
      case CURATOR -> isAny(operation, LOCK, FAIR, READ, WRITE, SEMAPHORE, MULTI, MULTI_LARGE);
      case IMAP -> isAny(operation, LOCK, FIXED_LEASE, IS_LOCKED, BUSY);
      case COUNTED_MAP -> operation == LOCK;
      case BY_HAND -> operation == ANNOTATION;
    };
  }

  private static boolean isAny(Operation operation, Operation... offered) {
    return Arrays.asList(offered).contains(operation);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
