package dev.holdfast.lock.redlock;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Failures;
import dev.holdfast.lock.core.spi.Origin;
import dev.holdfast.lock.redis.wire.RedisErrors;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.redisson.RedissonLock;
import org.redisson.api.RFuture;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.protocol.RedisCommand;
import org.redisson.client.protocol.RedisCommands;
import org.redisson.command.CommandAsyncExecutor;
import org.redisson.misc.CompletableFutureWrapper;

/**
 * Redisson's lock on one master, for one attempt by one owner. It keeps the master's answer,
 * because {@code RedissonMultiLock} takes every failure for a refusal.
 */
final class MultiLockPart extends RedissonLock {
  /**
   * A master as Redisson reaches it.
   *
   * @param patience how long one call may take, in nanoseconds
   */
  record Server(String address, String namespace, CommandAsyncExecutor commands, long patience) {}

  private static final String RENEW =
      "local held = redis.call('hexists', KEYS[1], ARGV[1]) == 1"
          + " if held then redis.call('pexpire', KEYS[1], ARGV[2], 'gt') end return held and 1 or 0";
  private static final String OWNERS =
      "return {redis.call('pttl', KEYS[1]), unpack(redis.call('hkeys', KEYS[1]))}";

  /** Redisson's form, {@code uuid:number}, with the time in ms for the number, then the origin. */
  static final Pattern OWNER = Pattern.compile("[-0-9a-f]+:([0-9]{1,18}) (.+)");

  private final Server server;
  private final String lockName;
  private final String owner;

  // Guarded by this.
  private @Nullable CompletableFuture<Boolean> sent;
  private CompletableFuture<Boolean> vote = completedFuture(false);
  private boolean withdrawn;

  MultiLockPart(Server server, String name, String owner) {
    super(server.commands, server.namespace + name);
    this.server = server;
    this.lockName = name;
    this.owner = owner;
  }

  static String newOwner(String uuid) {
    return uuid + ":" + System.currentTimeMillis() + " " + Origin.HERE;
  }

  MultiLockPart forOwner(String other) {
    return new MultiLockPart(server, lockName, other);
  }

  @Override
  protected String getLockName(long threadId) {
    return owner;
  }

  @Override
  public synchronized RFuture<Boolean> tryLockAsync(
      long wait, long lease, TimeUnit unit, long threadId) {
    if (withdrawn) {
      vote = failedFuture(new LockUnavailableException("the claim was withdrawn"));
    } else {
      sent = call(() -> super.tryLockAsync(wait, lease, unit, threadId));
      vote = inTime(sent);
    }
    return new CompletableFutureWrapper<>(vote);
  }

  /** The attempt set the lease already, and Redisson would set it again on whoever has the key. */
  @Override
  @SuppressWarnings("deprecation")
  public RFuture<Boolean> expireAsync(long timeToLive, TimeUnit unit) {
    return new CompletableFutureWrapper<>(true);
  }

  /** Never fails, so that a lost vote is reported as such. The claim's release tries again. */
  @Override
  public RFuture<Void> unlockAsync(long threadId) {
    return new CompletableFutureWrapper<>(release().<Void>handle((held, failure) -> null));
  }

  /** Waits for the attempt's answer, however late, so as not to overtake it. */
  synchronized CompletableFuture<Boolean> release() {
    withdrawn = true;
    return sent == null
        ? completedFuture(false)
        : inTime(
            sent.exceptionally(unknown -> true)
                .thenCompose(mayHold -> mayHold ? unlockOwner() : completedFuture(false)));
  }

  CompletableFuture<Boolean> evict() {
    return inTime(unlockOwner());
  }

  private CompletableFuture<Boolean> unlockOwner() {
    return call(() -> unlockInnerAsync(0, null)).thenApply(Boolean.TRUE::equals);
  }

  CompletableFuture<Boolean> renew(Duration timeToLive) {
    return eval(RedisCommands.EVAL_BOOLEAN, RENEW, owner, timeToLive.toMillis());
  }

  /** Says whether the attempt was sent, and its answer is missing or came too late. */
  synchronized boolean isUnanswered() {
    return sent != null && (!vote.isDone() || vote.isCompletedExceptionally());
  }

  /** Fails as the attempt did, if it did. */
  synchronized CompletableFuture<List<Holder>> holdersUnlessFailed() {
    return vote.thenCompose(answered -> holders());
  }

  CompletableFuture<List<Holder>> holders() {
    return eval(RedisCommands.EVAL_LIST, OWNERS)
        .thenApply(
            reply -> {
              Duration left = Duration.ofMillis((Long) reply.get(0));
              return reply.stream()
                  .skip(1)
                  .map(field -> holder((String) field, left))
                  .distinct()
                  .toList();
            });
  }

  private Holder holder(String field, Duration left) {
    Matcher ours = OWNER.matcher(field);
    if (!ours.matches()) {
      return Origin.UNKNOWN.holding(lockName, HoldMode.EXCLUSIVE, null, left, "");
    }
    Instant since = Instant.ofEpochMilli(Long.parseLong(ours.group(1)));
    return Origin.parse(ours.group(2)).holding(lockName, HoldMode.EXCLUSIVE, since, left, field);
  }

  private <T> CompletableFuture<T> eval(RedisCommand<T> reply, String script, Object... arguments) {
    String key = getRawName();
    return inTime(
        call(
            () ->
                server.commands.<T, T>evalWriteAsync(
                    key, StringCodec.INSTANCE, reply, script, List.of(key), arguments)));
  }

  /**
   * On the client's executor, because a lazy client blocks its caller while it tries to connect.
   * What has queued behind that for too long is dropped, or the queue would grow without end.
   */
  private <T> CompletableFuture<T> call(Supplier<CompletionStage<T>> command) {
    return completedFuture(System.nanoTime())
        .thenComposeAsync(
            queuedAt ->
                System.nanoTime() - queuedAt < server.patience
                    ? command.get()
                    : failedFuture(new TimeoutException()),
            server.commands.getServiceManager().getExecutor());
  }

  private <T> CompletableFuture<T> inTime(CompletableFuture<T> call) {
    return call.copy()
        .orTimeout(server.patience, NANOSECONDS)
        .exceptionally(
            failure -> {
              throw Failures.unwrap(failure) instanceof TimeoutException
                  ? new LockUnavailableException(
                      "%s: no answer within %d ms"
                          .formatted(server.address, NANOSECONDS.toMillis(server.patience)))
                  : RedisErrors.explain(server.address, failure);
            });
  }
}
