package dev.holdfast.lock.redis.wire;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.handler.flush.FlushConsolidationHandler;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisClientConfig;
import org.redisson.client.RedisConnection;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.handler.CommandEncoder;
import org.redisson.client.protocol.CommandData;
import org.redisson.client.protocol.RedisCommand;
import org.redisson.client.protocol.decoder.MultiDecoder;
import org.redisson.config.CommandMapper;

/**
 * One socket to one server. It is never reconnected and never resends, so its replies come in order
 * and from one run of the server. A call that gets no answer in time closes it. Confined to the
 * event loop.
 */
final class Connection {
  private static final MultiDecoder<Object> NESTED_LISTS = (parts, state) -> parts;
  static final RedisCommand<Object> EVAL = new RedisCommand<>("EVAL", NESTED_LISTS);
  static final RedisCommand<Object> EVALSHA = new RedisCommand<>("EVALSHA", NESTED_LISTS);
  static final RedisCommand<Object> SCAN = new RedisCommand<>("SCAN", NESTED_LISTS);
  static final RedisCommand<Object> WAIT = new RedisCommand<>("WAIT");
  static final RedisCommand<Object> ASKING = new RedisCommand<>("ASKING");

  private static final class Call extends CompletableFuture<Object> {
    final long sentAt = System.nanoTime();
  }

  private final RedisConnection redisson;
  private final Channel channel;
  private final long timeout;
  private final Deque<Call> calls = new ArrayDeque<>();
  private boolean watched;

  Connection(RedisConnection redisson, Duration timeout) {
    this.redisson = redisson;
    this.channel = redisson.getChannel();
    this.timeout = timeout.toNanos();
    CommandMapper names = redisson.getRedisClient().getConfig().getCommandMapper();
    channel.pipeline().replace(CommandEncoder.class, null, new CallEncoder(names));
    channel
        .closeFuture()
        .addListener(closed -> close(new IOException("the connection was closed")));
  }

  /**
   * Dials a server with a client made for this one socket, so that its name is resolved afresh and
   * its messages are handled on the event loop.
   */
  static <C extends RedisConnection> CompletableFuture<C> dial(
      RedisClientConfig server,
      EventLoop loop,
      Duration timeout,
      Function<RedisClient, CompletionStage<C>> connect) {
    // Making a client does no I/O, and is the only public way to copy a configuration.
    RedisClientConfig config =
        RedisClient.create(server)
            .getConfig()
            .setGroup(loop)
            .setExecutor(loop)
            .setPingConnectionInterval(0);
    config.setConnectedListener(null);
    config.setDisconnectedListener(null);
    RedisClient client = RedisClient.create(config);
    // Before the alarm is set: the first call in a JVM is slow, and that is not the server's fault.
    CompletionStage<C> connecting = connect.apply(client);
    CompletableFuture<C> dialled = new CompletableFuture<>();
    Future<?> alarm =
        loop.schedule(
            () -> dialled.completeExceptionally(silence(timeout.toNanos())),
            timeout.toNanos(),
            NANOSECONDS);
    var unused =
        connecting.whenCompleteAsync(
            (connection, failure) -> {
              alarm.cancel(false);
              if (failure != null) {
                dialled.completeExceptionally(failure);
              } else if (dialled.complete(connection)) {
                // Marking it closed is what stops Redisson from reconnecting it.
                connection.getChannel().closeFuture().addListener(closed -> discard(connection));
              } else {
                discard(connection);
              }
            },
            loop);
    return dialled;
  }

  static void discard(RedisConnection connection) {
    var unused = connection.closeAsync();
  }

  /** Lets the calls of one batch, which on a Cluster are many, share a system call. */
  void consolidateFlushes() {
    channel.pipeline().addFirst(new FlushConsolidationHandler(Integer.MAX_VALUE, true));
  }

  boolean isOpen() {
    return channel.isActive() && !redisson.isClosed();
  }

  CompletableFuture<Object> call(RedisCommand<Object> command, Object... arguments) {
    if (!isOpen()) {
      return failedFuture(new IOException("the connection was closed"));
    }
    Call call = new Call();
    forgetAnswered();
    calls.add(call);
    SharedLoop.onSend(channel);
    var unused =
        channel.writeAndFlush(new CommandData<>(call, StringCodec.INSTANCE, command, arguments));
    if (!watched) {
      watch();
    }
    return call;
  }

  private void forgetAnswered() {
    while (!calls.isEmpty() && calls.getFirst().isDone()) {
      calls.removeFirst();
    }
  }

  /** One alarm serves every call, since only the oldest can be the first to be late. */
  private void watch() {
    forgetAnswered();
    watched = !calls.isEmpty();
    if (watched) {
      long left = calls.getFirst().sentAt + timeout - System.nanoTime();
      if (left > 0) {
        var unused = channel.eventLoop().schedule(this::watch, left, NANOSECONDS);
      } else {
        close(silence(timeout));
      }
    }
  }

  private static TimeoutException silence(long timeout) {
    return new TimeoutException("no answer within " + NANOSECONDS.toMillis(timeout) + " ms");
  }

  void close(Throwable why) {
    List<Call> unanswered = List.copyOf(calls);
    calls.clear();
    discard(redisson);
    unanswered.forEach(call -> call.completeExceptionally(why));
  }
}
