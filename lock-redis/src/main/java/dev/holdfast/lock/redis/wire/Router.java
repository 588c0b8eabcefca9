package dev.holdfast.lock.redis.wire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.LockUnavailableException;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisAskException;
import org.redisson.client.RedisClientConfig;
import org.redisson.client.RedisMovedException;
import org.redisson.misc.RedisURI;

/**
 * Gives each operation to the lane of its master, and follows a Cluster's redirects. Thread-safe.
 */
final class Router {
  /** MOVED, TRYAGAIN, ASK: the detours that an operation may need in one migration. */
  private static final int LONGEST_ROUTE = 3;

  private static final long MIGRATION_PAUSE_MILLIS = 20;

  /** Long enough for Redisson's own scan to learn what a redirect told us. */
  private static final long REDIRECT_MEMORY_SECONDS = 5;

  final Outbox outbox;

  /** The longest lease that a voter's one master has on record, in ms. Each vote reads it. */
  volatile long longestLease;

  private final Topology topology;
  private final Keyspace keys;
  private final Tuning tuning;
  private final ConcurrentMap<RedisURI, Lane> lanes = new ConcurrentHashMap<>();
  private final ConcurrentMap<Integer, Lane> moved = new ConcurrentHashMap<>();

  Router(Topology topology, Keyspace keys, Tuning tuning) {
    this.topology = topology;
    this.keys = keys;
    this.tuning = tuning;
    this.outbox = new Outbox(topology.loop());
  }

  Operation send(Operation operation) {
    Lane lane = laneOf(operation.slot);
    if (lane == null) {
      operation.completeExceptionally(
          new LockUnavailableException("no master serves slot " + operation.slot));
    } else {
      lane.add(operation);
    }
    return operation;
  }

  @Nullable Lane laneOf(int slot) {
    Lane redirected = moved.isEmpty() ? null : moved.get(slot);
    if (redirected != null) {
      return redirected;
    }
    RedisClientConfig master = topology.masterOf(slot);
    return master == null ? null : lane(master);
  }

  List<Lane> masters() {
    return topology.masters().stream().map(this::lane).distinct().toList();
  }

  private Lane lane(RedisClientConfig master) {
    Lane known = lanes.get(master.getAddress());
    return known != null
        ? known
        : lanes.computeIfAbsent(
            master.getAddress(), address -> new Lane(master, this, topology, keys, tuning));
  }

  /** Sends on an operation that was turned away with MOVED, ASK or TRYAGAIN. */
  void detour(Operation operation, Lane from, Throwable refusal) {
    if (!topology.isCluster()) {
      operation.markUnsent();
      operation.completeExceptionally(RedisErrors.notACluster());
    } else if (!mayDetour(operation)) {
      return;
    } else if (refusal instanceof RedisMovedException redirect) {
      Lane target = lane(topology.masterAt(redirect.getUrl()));
      moved.put(operation.slot, target);
      var unused =
          topology
              .loop()
              .schedule(
                  () -> moved.remove(operation.slot, target), REDIRECT_MEMORY_SECONDS, SECONDS);
      resend(operation, target, false, false);
    } else if (operation.alone && refusal instanceof RedisAskException redirect) {
      resend(operation, lane(topology.masterAt(redirect.getUrl())), true, true);
    } else {
      resend(operation, from, true, false);
    }
  }

  /** A grant needs its slot's counter and queue too, so it waits for all three to have moved. */
  void retryAfterMigration(Operation operation) {
    if (mayDetour(operation)) {
      operation.alone = false;
      operation.asking = false;
      var unused =
          topology
              .loop()
              .schedule(
                  () -> {
                    var unusedReply = send(operation);
                  },
                  MIGRATION_PAUSE_MILLIS,
                  MILLISECONDS);
    }
  }

  /** Gives up at half the timeout, so that the caller hears the reason and not just silence. */
  private boolean mayDetour(Operation operation) {
    operation.markUnsent();
    if (operation.detours++ == 0) {
      operation.firstDetour = System.nanoTime();
    }
    if (operation.detours <= LONGEST_ROUTE
        || NANOSECONDS.toMillis(System.nanoTime() - operation.firstDetour)
            < tuning.timeoutMillis() / 2) {
      return true;
    }
    operation.completeExceptionally(
        new LockUnavailableException("slot " + operation.slot + " is being migrated"));
    return false;
  }

  private static void resend(Operation operation, Lane lane, boolean alone, boolean asking) {
    operation.alone = alone;
    operation.asking = asking;
    lane.add(operation);
  }

  /** Runs on the event loop. */
  void close() {
    lanes.values().forEach(Lane::close);
  }
}
