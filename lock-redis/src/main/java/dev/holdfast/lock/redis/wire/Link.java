package dev.holdfast.lock.redis.wire;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.LockConfigurationException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisClientConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a checked {@link Connection} to one master, dialling on demand. Confined to the event loop.
 */
final class Link {
  private static final Logger log = LoggerFactory.getLogger(Link.class);

  /** Keeps a busy client from dialling a dead server thousands of times a second. */
  private static final long REDIAL_PAUSE = MILLISECONDS.toNanos(50);

  final String address;
  private final RedisClientConfig server;
  private final Topology topology;
  private final Keyspace keys;
  private final Tuning tuning;
  private @Nullable CompletableFuture<Connection> current;
  private long redialAt = System.nanoTime();
  private boolean warnedOfEviction;
  private boolean closed;

  Link(RedisClientConfig server, Topology topology, Keyspace keys, Tuning tuning) {
    this.address = server.getAddress().getHost() + ":" + server.getAddress().getPort();
    this.server = server;
    this.topology = topology;
    this.keys = keys;
    this.tuning = tuning;
  }

  /** Nothing is sent before the server has answered once, so a frozen one collects no requests. */
  CompletableFuture<Connection> connection() {
    if (closed) {
      return failedFuture(new IOException("the factory is closed"));
    }
    if (current == null || (current.isDone() && !isConnected())) {
      CompletableFuture<Void> pause = new CompletableFuture<>();
      current =
          pause
              .thenCompose(
                  over ->
                      Connection.dial(
                          server,
                          topology.loop(),
                          tuning.settings().timeout(),
                          RedisClient::connectAsync))
              .thenCompose(dialled -> check(new Connection(dialled, tuning.settings().timeout())))
              .whenComplete(
                  (checked, failure) ->
                      redialAt = System.nanoTime() + (failure == null ? 0 : REDIAL_PAUSE));
      var unused =
          topology
              .loop()
              .schedule(() -> pause.complete(null), redialAt - System.nanoTime(), NANOSECONDS);
    }
    return current;
  }

  boolean isConnected() {
    return current != null
        && current.isDone()
        && !current.isCompletedExceptionally()
        && current.join().isOpen();
  }

  private CompletableFuture<Connection> check(Connection connection) {
    if (topology.isCluster()) {
      connection.consolidateFlushes();
    }
    List<Object> arguments =
        new ArrayList<>(
            List.of(Script.PROBE.text, 0, keys.counter(0), keys.redissonChannel("probe", false)));
    arguments.addAll(keys.usesReadWriteChannels() ? List.of("rwlock") : List.of());
    arguments.addAll(tuning.isVoter() ? List.of("info") : List.of());
    arguments.addAll(tuning.replicas() > 0 ? List.of("wait") : List.of());
    arguments.addAll(topology.isCluster() ? List.of("asking") : List.of());
    arguments.addAll(
        topology.isSharded() ? List.of("spublish", "ssubscribe", "sunsubscribe") : List.of());
    return connection
        .call(Connection.EVAL, arguments.toArray())
        .thenAccept(reply -> judge((List<?>) reply))
        .whenComplete(
            (accepted, failure) -> {
              if (failure != null) {
                connection.close(failure);
              }
            })
        .thenApply(accepted -> connection);
  }

  private void judge(List<?> probe) {
    if (probe.isEmpty()) {
      throw new LockConfigurationException(address + " is too old: locks need Redis 7 or Valkey.");
    }
    if (!probe.get(0).equals("")) {
      throw new LockConfigurationException(
          "The ACL user on %s is denied commands, or their keys or channels. Grant it: %s %s"
              .formatted(address, probe.get(0), keys.aclRules()));
    }
    ServerFacts facts = ServerFacts.parse((String) probe.get(1));
    if (facts.isClusterNode() && !topology.isCluster()) {
      throw RedisErrors.notACluster();
    }
    if (facts.evictionPolicy().isPresent() && !warnedOfEviction) {
      warnedOfEviction = true;
      log.warn(
          "{} has maxmemory-policy {}, so it may evict held locks when it is full. Set noeviction.",
          address,
          facts.evictionPolicy().get());
    }
    tuning.inspector().accept(facts);
  }

  void close() {
    closed = true;
    if (current != null) {
      var unused = current.thenAccept(open -> open.close(new IOException("the factory is closed")));
    }
  }
}
