package dev.holdfast.lock.redis.wire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.core.spi.Signals;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.redisson.client.BaseRedisPubSubListener;
import org.redisson.client.ChannelName;
import org.redisson.client.RedisClient;
import org.redisson.client.RedisClientConfig;
import org.redisson.client.RedisPubSubConnection;
import org.redisson.client.codec.StringCodec;
import org.redisson.client.protocol.pubsub.PubSubType;

/**
 * Listens to one master for hints. The script wakes a claim by its id on the one channel of its
 * factory, so waiting needs no subscription per name; only behind a Redisson holder does a claim
 * listen to that name's channel too. Every claim is hinted when a subscription starts or the
 * connection drops, since a message may have been missed. Confined to the event loop.
 */
final class Wakeups {
  /** Keeps the factory's channel through the gaps of steady contention. */
  private static final long LINGER_MILLIS = 500;

  private static final int MOST_UNCLAIMED = 1_024;

  /** A channel. One that is {@code addressed} carries the id of the claim to wake. */
  record Topic(String name, boolean addressed, boolean sharded) {}

  private static final class Subscription extends BaseRedisPubSubListener {
    final Topic topic;
    final ChannelName channel;
    final Map<String, Signals> claims = new HashMap<>();

    /** A message travels on another connection than the refusal before it, and can overtake it. */
    final Set<String> unclaimed = new LinkedHashSet<>();

    boolean requested;
    boolean lingering;

    Subscription(Topic topic) {
      this.topic = topic;
      this.channel = new ChannelName(topic.name);
    }

    @Override
    public void onMessage(CharSequence from, Object message) {
      Signals claim = claims.get(message);
      if (claim != null) {
        claim.retry();
      } else if (!topic.addressed) {
        hintAll();
      } else if (unclaimed.add((String) message) && unclaimed.size() > MOST_UNCLAIMED) {
        unclaimed.remove(unclaimed.iterator().next());
      }
    }

    @Override
    public void onStatus(PubSubType type, CharSequence of) {
      hintAll();
    }

    void hintAll() {
      List.copyOf(claims.values()).forEach(Signals::retry);
    }
  }

  private final RedisClientConfig server;
  private final EventLoop loop;
  private final Duration timeout;
  private final Map<Topic, Subscription> subscriptions = new HashMap<>();
  private @Nullable RedisPubSubConnection connection;
  private boolean dialling;
  private boolean closed;

  Wakeups(RedisClientConfig server, Topology topology, Duration timeout) {
    this.server = server;
    this.loop = topology.loop();
    this.timeout = timeout;
  }

  /** Called after each refusal, which is also what brings a dropped connection back. */
  void listen(Topic topic, String claimId, Signals signals) {
    Subscription subscription = subscriptions.computeIfAbsent(topic, Subscription::new);
    boolean isNew = subscription.claims.put(claimId, signals) == null;
    SharedLoop.expect(loop, isNew ? 1 : 0);
    if (topic.addressed
        ? subscription.unclaimed.remove(claimId)
        : (isNew && subscription.requested)) {
      signals.retry();
    }
    if (connection != null) {
      subscribe(connection, subscription);
    } else if (!dialling && !closed) {
      var dial = Connection.dial(server, loop, timeout, RedisClient::connectPubSubAsync);
      dialling = true;
      var unused = dial.whenComplete(this::onDialled);
    }
  }

  void forget(Topic topic, String claimId) {
    Subscription subscription = subscriptions.get(topic);
    if (subscription == null || subscription.claims.remove(claimId) == null) {
      return;
    }
    SharedLoop.expect(loop, -1);
    if (!topic.addressed) {
      dropIfIdle(subscription);
    } else if (subscription.claims.isEmpty() && !subscription.lingering) {
      subscription.lingering = true;
      var unused = loop.schedule(() -> dropIfIdle(subscription), LINGER_MILLIS, MILLISECONDS);
    }
  }

  private void onDialled(RedisPubSubConnection dialled, @Nullable Throwable failure) {
    dialling = false;
    if (failure != null) {
      return;
    }
    connection = dialled;
    dialled.getChannel().closeFuture().addListener(ended -> onDropped());
    if (closed) {
      reset();
    } else {
      List.copyOf(subscriptions.values()).forEach(each -> subscribe(dialled, each));
    }
  }

  private void onDropped() {
    connection = null;
    List<Subscription> all = List.copyOf(subscriptions.values());
    all.forEach(subscription -> subscription.requested = false);
    // After a pause, or a server that drops each subscriber at once would keep the waiters busy.
    var unused = loop.schedule(() -> all.forEach(Subscription::hintAll), 50, MILLISECONDS);
  }

  private void subscribe(RedisPubSubConnection open, Subscription subscription) {
    if (subscription.requested) {
      return;
    }
    subscription.requested = true;
    open.addListener(subscription.channel, subscription);
    var unused =
        subscription.topic.sharded
            ? open.ssubscribe(StringCodec.INSTANCE, subscription.channel)
            : open.subscribe(StringCodec.INSTANCE, subscription.channel);
  }

  private void dropIfIdle(Subscription subscription) {
    subscription.lingering = false;
    if (!subscription.claims.isEmpty() || !subscriptions.remove(subscription.topic, subscription)) {
      return;
    }
    if (connection != null && subscription.requested) {
      connection.removeListener(subscription.channel, subscription);
      PubSubType type =
          subscription.topic.sharded ? PubSubType.SUNSUBSCRIBE : PubSubType.UNSUBSCRIBE;
      var unused = connection.unsubscribe(type, subscription.channel);
      // Redisson would otherwise keep a note of every channel that was ever left.
      connection.removeDisconnectListener(subscription.channel);
    }
  }

  /** Drops the connection, which may be as dead as the one that just failed beside it. */
  void reset() {
    if (connection != null) {
      Connection.discard(connection);
    }
  }

  void close() {
    closed = true;
    reset();
  }
}
