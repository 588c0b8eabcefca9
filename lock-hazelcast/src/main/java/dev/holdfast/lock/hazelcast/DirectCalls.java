package dev.holdfast.lock.hazelcast;

import static com.hazelcast.client.properties.ClientProperty.MAX_CONCURRENT_INVOCATIONS;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.hazelcast.client.impl.clientside.HazelcastClientInstanceImpl;
import com.hazelcast.client.impl.protocol.ClientMessage;
import com.hazelcast.client.impl.protocol.codec.MapDeleteCodec;
import com.hazelcast.client.impl.protocol.codec.MapPutIfAbsentCodec;
import com.hazelcast.client.impl.protocol.codec.MapRemoveIfSameCodec;
import com.hazelcast.client.impl.spi.ClientProxy;
import com.hazelcast.client.impl.spi.impl.ClientInvocation;
import com.hazelcast.internal.networking.nio.NioThread;
import com.hazelcast.internal.serialization.Data;
import com.hazelcast.internal.util.ThreadUtil;
import com.hazelcast.map.IMap;
import dev.holdfast.lock.core.spi.Batcher;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The two steps of a free name, and the end of a beat, sent without blocking. A client's {@code
 * IMap} has the first two only as blocking calls, and passing each to a worker thread and back
 * costs more than the call. These are the same requests that it sends, through classes that
 * Hazelcast does not count as public API.
 */
final class DirectCalls {
  private static final Logger LOG = LoggerFactory.getLogger(DirectCalls.class);

  /** With fewer calls than this under way, there is nothing to gain by gathering them. */
  private static final int CROWD = 4;

  private static final int LARGEST_WAVE = 256;

  /** The next wave leaves after this long at the latest, in case a member is far away or silent. */
  private static final long LONGEST_WAVE = MICROSECONDS.toNanos(500);

  private static final Executor ELSEWHERE =
      CompletableFuture.delayedExecutor(0, NANOSECONDS, Runnable::run);

  private record Call(Data key, ClientMessage request, CompletableFuture<ClientMessage> reply) {
    Call(Data key, ClientMessage request) {
      this(key, request, new CompletableFuture<>());
    }
  }

  private final HazelcastClientInstanceImpl client;
  private final Watchdog watchdog;
  private final AtomicInteger underWay = new AtomicInteger();

  /** Requests that leave together share system calls and wake-ups, here and on the member. */
  private final Batcher<Call> waves = new Batcher<>(LARGEST_WAVE, Runnable::run, this::sendWave);

  private DirectCalls(HazelcastClientInstanceImpl client, Watchdog watchdog) {
    this.client = client;
    this.watchdog = watchdog;
  }

  /**
   * Returns null where calls must go through workers: for a member, which has no connection to send
   * them on, for a client that limits its calls, where sending may block, and for a version of
   * Hazelcast in which these classes differ.
   */
  static @Nullable DirectCalls of(IMap<Object, Object> map, Watchdog watchdog) {
    try {
      if (map instanceof ClientProxy proxy
          && proxy.getContext().getHazelcastInstance() instanceof HazelcastClientInstanceImpl client
          && client.getProperties().getInteger(MAX_CONCURRENT_INVOCATIONS) == Integer.MAX_VALUE) {
        DirectCalls direct = new DirectCalls(client, watchdog);
        // Built and never sent, to find out now whether they link.
        var unusedPut = direct.invocation(direct.putting(LockMap.NAME, Roster.EMPTY));
        var unusedRemove = direct.invocation(direct.removing(LockMap.NAME, Roster.EMPTY));
        var unusedDelete = direct.invocation(direct.deleting(LockMap.NAME));
        boolean unusedCheck = direct.wouldWriteOnInputThread();
        return direct;
      }
    } catch (LinkageError e) {
      LOG.debug("This version of Hazelcast is called through worker threads", e);
    }
    return null;
  }

  /** As {@link LockMap#swap} on a free name. */
  CompletableFuture<Roster> put(String key, Roster lone) {
    long start = System.nanoTime();
    return send(() -> putting(key, lone))
        .thenApply(
            reply -> {
              LockMap.requireBackedUp(start);
              Data found = MapPutIfAbsentCodec.decodeResponse(reply);
              return found == null
                  ? lone
                  : Roster.parse(client.getSerializationService().toObject(found));
            });
  }

  /** As {@link LockMap#remove}. */
  CompletableFuture<Boolean> remove(String key, Roster lone) {
    return send(() -> removing(key, lone)).thenApply(MapRemoveIfSameCodec::decodeResponse);
  }

  /** As {@code deleteAsync}, which starts a thread for each call on a host with up to two cores. */
  void delete(String key) {
    var unused = send(() -> deleting(key));
  }

  private Call deleting(String key) {
    Data keyData = toData(key);
    return new Call(
        keyData, MapDeleteCodec.encodeRequest(LockMap.NAME, keyData, ThreadUtil.getThreadId()));
  }

  private Call putting(String key, Roster lone) {
    Data keyData = toData(key);
    return new Call(
        keyData,
        MapPutIfAbsentCodec.encodeRequest(
            LockMap.NAME,
            keyData,
            toData(lone.text()),
            ThreadUtil.getThreadId(),
            LockMap.lifeOf(lone)));
  }

  private Call removing(String key, Roster lone) {
    Data keyData = toData(key);
    return new Call(
        keyData,
        MapRemoveIfSameCodec.encodeRequest(
            LockMap.NAME, keyData, toData(lone.text()), ThreadUtil.getThreadId()));
  }

  private ClientInvocation invocation(Call call) {
    int partition = client.getClientPartitionService().getPartitionId(call.key);
    return new ClientInvocation(client, call.request, LockMap.NAME, partition);
  }

  private Data toData(String text) {
    return client.getSerializationService().toData(text);
  }

  private CompletableFuture<ClientMessage> send(Supplier<Call> encoding) {
    Call call;
    try {
      call = encoding.get();
    } catch (RuntimeException shutDown) {
      return failedFuture(shutDown);
    }

    if (underWay.incrementAndGet() < CROWD) {
      invoke(call);
    } else {
      waves.add(call);
    }
    return call.reply;
  }

  /** The next wave leaves when half of this one is answered, which keeps the member at work. */
  private void sendWave(List<Call> wave, Runnable ended) {
    wave.forEach(this::invoke);
    CompletableFuture<?> middle = wave.get((wave.size() - 1) / 2).reply;
    if (middle.isDone()) {
      // An offline client fails each call at once, and this thread would go on for all callers.
      ELSEWHERE.execute(ended);
    } else {
      var unused =
          middle
              .copy()
              .orTimeout(LONGEST_WAVE, NANOSECONDS)
              .whenComplete((reply, failure) -> ended.run());
    }
  }

  private void invoke(Call call) {
    if (wouldWriteOnInputThread()) {
      ELSEWHERE.execute(() -> invoke(call));
      return;
    }
    try {
      CompletableFuture<ClientMessage> sent = invocation(call).invoke();
      watchdog.watch(sent);
      // Stages that follow Hazelcast's own future would each go through an executor.
      var unused =
          sent.whenCompleteAsync(
              (reply, failure) -> {
                watchdog.forget(sent);
                end(call, reply, sent.isCancelled() ? watchdog.silence() : failure);
              },
              Runnable::run);
    } catch (RuntimeException e) {
      end(call, null, e);
    }
  }

  /**
   * A reply can lead to the next call on Hazelcast's input thread. A quiet client would let that
   * thread write to the socket, and then take it for the output thread and not wake the real one:
   * whatever was queued meanwhile, and every call behind it, would wait for seconds.
   */
  private boolean wouldWriteOnInputThread() {
    boolean isQuiet = !client.getConcurrencyDetection().isDetected();
    return Thread.currentThread() instanceof NioThread && isQuiet;
  }

  private void end(Call call, @Nullable ClientMessage reply, @Nullable Throwable failure) {
    underWay.decrementAndGet();
    if (failure == null) {
      call.reply.complete(reply);
    } else {
      call.reply.completeExceptionally(failure);
    }
  }
}
