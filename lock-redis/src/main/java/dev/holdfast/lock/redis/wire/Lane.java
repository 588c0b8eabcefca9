package dev.holdfast.lock.redis.wire;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Batcher;
import dev.holdfast.lock.core.spi.Failures;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.redisson.client.RedisClientConfig;
import org.redisson.client.RedisNoScriptException;
import org.redisson.client.RedisRedirectException;
import org.redisson.client.RedisTryAgainException;

/**
 * Sends one master its operations, in batches and in order. A batch is one script call for each
 * slot in it, then a {@code WAIT} if it made promises that replicas must share.
 */
final class Lane {
  private static final int LARGEST_BATCH = 256;
  private static final int LARGEST_STALLED_BACKLOG = 1_024;
  private static final long STALLED = MILLISECONDS.toNanos(250);

  final Link link;
  final Wakeups wakeups;
  private final EventLoop loop;
  private final Router router;

  private final Tuning tuning;
  private final ScriptCall scriptCall;
  private final Pacing pacing;
  private final Batcher<Operation> batcher;
  private final AtomicInteger backlog = new AtomicInteger();
  private final LockUnavailableException overloaded;
  private volatile long lastProgress = System.nanoTime();

  Lane(RedisClientConfig server, Router router, Topology topology, Keyspace keys, Tuning tuning) {
    this.link = new Link(server, topology, keys, tuning);
    this.wakeups = new Wakeups(server, topology, tuning.settings().timeout());
    this.loop = topology.loop();
    this.router = router;

    this.tuning = tuning;
    this.scriptCall = new ScriptCall(keys, topology, tuning);
    // Each WAIT blocks the connection, so several in a row would outlast the timeout.
    this.pacing = new Pacing(tuning.replicas() == 0);
    this.batcher = new Batcher<>(LARGEST_BATCH, loop, this::send);
    this.overloaded = new LockUnavailableException(link.address + " has stopped answering");
  }

  /** Any thread may call this. */
  void add(Operation operation) {
    int waiting = backlog.get();
    if (waiting == 0) {
      lastProgress = System.nanoTime();
    } else if (waiting > LARGEST_STALLED_BACKLOG
        && System.nanoTime() - lastProgress > STALLED
        && (operation.kind == Operation.Kind.ACQUIRE || operation.kind == Operation.Kind.CONFIRM)) {
      operation.completeExceptionally(overloaded);
      return;
    }
    backlog.incrementAndGet();
    batcher.add(operation);
  }

  private void send(List<Operation> batch, Runnable sendNext) {
    int size = batch.size();
    boolean isConnected = link.isConnected();
    // A frozen server is dialled over and over, and must not keep calling the loop's thread back.
    int repliesDue = isConnected ? 1 : 0;
    SharedLoop.expect(loop, repliesDue);
    pacing.onDeparture(size, isConnected, sendNext);
    var unused =
        link.connection()
            .thenCompose(connection -> fly(connection, batch))
            .whenComplete(
                (landed, failure) -> {
                  if (failure != null) {
                    // Those behind would each wait out the same dead server, a batch at a time.
                    batch.addAll(batcher.drain());
                    fail(batch, failure);
                  }
                  lastProgress = System.nanoTime();
                  backlog.addAndGet(-batch.size());
                  pacing.onEnd(size);
                  SharedLoop.expect(loop, -repliesDue);
                });
  }

  private CompletableFuture<?> fly(Connection connection, List<Operation> batch) {
    List<Outbox.Reply> promises = new ArrayList<>(0);
    List<CompletableFuture<?>> calls = new ArrayList<>(1);
    for (List<Operation> group : groupBySlot(batch)) {
      calls.add(run(connection, group, promises, false));
    }
    CompletableFuture<?> answered =
        calls.size() == 1
            ? calls.get(0)
            : CompletableFuture.allOf(calls.toArray(CompletableFuture[]::new));
    return tuning.replicas() == 0
        ? answered
        : answered.thenCompose(all -> awaitReplicas(connection, promises));
  }

  private static List<List<Operation>> groupBySlot(List<Operation> batch) {
    if (batch.size() == 1) {
      return batch.get(0).markSent() ? List.of(batch) : List.of();
    }
    List<List<Operation>> groups = new ArrayList<>(1);
    Map<Integer, List<Operation>> bySlot = new HashMap<>(2);
    for (Operation operation : batch) {
      if (operation.markSent()) {
        List<Operation> group = operation.alone ? null : bySlot.get(operation.slot);
        if (group == null) {
          group = new ArrayList<>();
          groups.add(group);
          if (!operation.alone) {
            bySlot.put(operation.slot, group);
          }
        }
        group.add(operation);
      }
    }
    return groups;
  }

  private CompletableFuture<Void> run(
      Connection connection, List<Operation> group, List<Outbox.Reply> promises, boolean withText) {
    if (group.get(0).asking) {
      var unused = connection.call(Connection.ASKING);
    }
    long sentAt = System.nanoTime();
    return connection
        .call(
            withText ? Connection.EVAL : Connection.EVALSHA, scriptCall.arguments(group, withText))
        .thenAccept(
            replies -> {
              // What a closed connection showed says nothing of the next.
              if (connection.isOpen()) {
                pacing.onReply(System.nanoTime() - sentAt);
              }
              deliver(
                  connection,
                  group,
                  replies instanceof List<?> all ? all : List.of(0L, replies),
                  promises);
            })
        .exceptionallyCompose(
            wrapped -> {
              Throwable failure = Failures.unwrap(wrapped);
              if (failure instanceof RedisNoScriptException && !withText) {
                return run(connection, group, promises, true);
              }
              if (failure instanceof RedisRedirectException
                  || failure instanceof RedisTryAgainException) {
                group.forEach(operation -> router.detour(operation, this, failure));
              } else {
                fail(group, failure);
                leaveIfDemoted(connection, String.valueOf(failure.getMessage()));
              }
              return completedFuture(null);
            });
  }

  private void deliver(
      Connection connection, List<Operation> group, List<?> replies, List<Outbox.Reply> promises) {
    long lease = (Long) replies.get(0);
    if (lease > 0 && lease != router.longestLease) {
      router.longestLease = lease;
    }
    for (int i = 0; i < group.size(); i++) {
      Operation operation = group.get(i);
      Object reply = replies.get(i + 1);
      if (reply instanceof String error) {
        if (error.contains("MIGRATING")) {
          router.retryAfterMigration(operation);
        } else {
          if (RedisErrors.cameBeforeAnyWrite(error)) {
            operation.markUnsent();
          }
          operation.completeExceptionally(RedisErrors.ofScript(link.address, operation, error));
          leaveIfDemoted(connection, error);
        }
      } else if (tuning.replicas() > 0 && operation.needsReplicas(reply)) {
        promises.add(new Outbox.Reply(operation, reply));
      } else {
        router.outbox.add(new Outbox.Reply(operation, reply));
      }
    }
  }

  /** After a failover behind one host name, only a new connection reaches the new master. */
  private static void leaveIfDemoted(Connection connection, String error) {
    if (error.contains("READONLY")) {
      connection.close(new IOException("the server is no longer a master"));
    }
  }

  private CompletableFuture<Void> awaitReplicas(
      Connection connection, List<Outbox.Reply> promises) {
    if (promises.isEmpty()) {
      return completedFuture(null);
    }
    // This error names the option, and beats the caller's timeout even behind another such wait.
    long patience = Math.max(1, tuning.timeoutMillis() / 3);
    return connection
        .call(Connection.WAIT, tuning.replicas(), patience)
        .thenAccept(
            acknowledged -> {
              if ((Long) acknowledged >= tuning.replicas()) {
                promises.forEach(router.outbox::add);
                return;
              }
              LockException failure =
                  new LockUnavailableException(
                      "%s replicas of %s acknowledged it within %d ms, and the option 'replicas' asks for %d"
                          .formatted(acknowledged, link.address, patience, tuning.replicas()));
              promises.forEach(promise -> promise.operation().completeExceptionally(failure));
            });
  }

  private void fail(List<Operation> operations, Throwable failure) {
    LockException explained = RedisErrors.explain(link.address, failure);
    operations.forEach(operation -> operation.completeExceptionally(explained));
    if (!link.isConnected()) {
      wakeups.reset();
    }
  }

  void close() {
    link.close();
    wakeups.close();
  }
}
