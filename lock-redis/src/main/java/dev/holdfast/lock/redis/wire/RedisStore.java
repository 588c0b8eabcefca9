package dev.holdfast.lock.redis.wire;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Pump;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.core.spi.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** One namespace of one Redis deployment. */
public final class RedisStore implements Store {
  private static final Set<Capability> CAPABILITIES = Set.of(Capability.values());

  final Topology topology;
  final Tuning tuning;
  final Keyspace keys;
  final Router router;
  private final String description;

  /** Makes a store, which connects at its first use and closes the topology in the end. */
  public RedisStore(String description, Topology topology, Tuning tuning) {
    this.description = description;
    this.topology = topology;
    this.tuning = tuning;
    this.keys = new Keyspace(tuning.settings().namespace(), topology.isCluster());
    this.router = new Router(topology, keys, tuning);
  }

  /** Connects to each master now. Each future fails with a {@link LockException}, and in time. */
  public List<CompletableFuture<?>> connect() {
    List<CompletableFuture<?>> attempts = new ArrayList<>();
    for (Lane lane : router.masters()) {
      attempts.add(
          connectionOf(lane)
              .exceptionally(
                  failure -> {
                    throw RedisErrors.explain(lane.link.address, failure);
                  }));
    }
    return attempts;
  }

  CompletableFuture<Connection> connectionOf(Lane lane) {

    return completedFuture(lane.link).thenComposeAsync(Link::connection, topology.loop());
  }

  @Override
  public String description() {
    return description;
  }

  @Override
  public Set<Capability> capabilities() {
    return CAPABILITIES;
  }

  @Override
  public Pump pump() {
    return topology.pump();
  }

  @Override
  public Claim claim(ClaimSpec spec, Signals signals) {
    return claim(spec, signals, 0);
  }

  /**
   * Prepares a claim whose place in the queue goes by the client's clock, in microseconds, so that
   * several servers put waiters in the same order.
   */
  public RedisClaim claim(ClaimSpec spec, Signals signals, long arrival) {
    return new RedisClaim(this, spec, signals, arrival);
  }

  /** Puts this voter's lease on record and learns the others', after whatever was sent before. */
  public CompletableFuture<?> exchangeLeases() {
    return router.send(operation(Operation.Kind.CONFIRM, "", "nobody", "0"));
  }

  /** Returns the longest lease that a voter's latest reply had on record. */
  public Duration longestLease() {
    return Duration.ofMillis(router.longestLease);
  }

  /** Runs a short task on the event loop after a delay in nanoseconds. */
  public Future<?> schedule(Runnable task, long delay) {
    return topology.loop().schedule(task, delay, NANOSECONDS);
  }

  Operation operation(Operation.Kind kind, String name, String... arguments) {
    int slot = keys.slotOfLock(name);
    byte[] key = kind == Operation.Kind.ADVANCE ? keys.marker(name, slot) : keys.lock(name);
    return new Operation(kind, slot, key, keys.queue(name, slot), arguments);
  }

  @Override
  public CompletableFuture<List<Holder>> holders(String name) {
    return router
        .send(operation(Operation.Kind.HOLDERS, name, "", ""))
        .thenApply(
            grants ->
                ((List<?>) grants)
                    .stream().map(grant -> Modes.holder(name, (List<?>) grant)).toList());
  }

  @Override
  public CompletableFuture<List<Holder>> holders() {
    CompletableFuture<List<Holder>> all = completedFuture(List.of());
    for (Lane lane : router.masters()) {
      all =
          all.thenCombine(
              HolderScan.of(this, lane),
              (some, more) -> Stream.concat(some.stream(), more.stream()).toList());
    }
    return all;
  }

  @Override
  public CompletableFuture<Boolean> evict(Holder holder) {
    if (!holder.grant().contains(".")) {
      return failedFuture(
          new LockConfigurationException(
              "Another library holds it, and its key is never changed."));
    }
    // As for a writer, so that the key's mode is worked out again whoever this was.
    return router
        .send(operation(Operation.Kind.RELEASE, holder.name(), holder.grant(), "x"))
        .thenApply(held -> held.equals(1L));
  }

  @Override
  public CompletableFuture<Boolean> advance(String job, String tick, String caller) {
    return router
        .send(operation(Operation.Kind.ADVANCE, job, tick, caller))
        .thenApply(ours -> ours.equals(1L));
  }

  @Override
  public void close() {
    if (!topology.loop().isShuttingDown()) {
      topology.loop().submit(router::close).awaitUninterruptibly(tuning.timeoutMillis());
    }
    topology.close();
  }
}
