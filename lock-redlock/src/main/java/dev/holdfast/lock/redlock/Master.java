package dev.holdfast.lock.redlock;

import dev.holdfast.lock.redis.wire.RedisStore;
import dev.holdfast.lock.redis.wire.ServerFacts;
import dev.holdfast.lock.redis.wire.Topology;
import dev.holdfast.lock.redis.wire.Tuning;
import dev.holdfast.lock.spi.Settings;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One voter, and how long it is known to have been running. */
final class Master {
  final String address;
  final RedisStore store;

  /** From the latest connection. A later one can only make the server seem younger. */
  volatile @Nullable ServerFacts facts;

  Master(Topology server, Settings settings, BiConsumer<Master, ServerFacts> inspector) {
    this.address = server.addresses();
    this.store =
        new RedisStore(
            address, server, new Tuning(settings, 0, true, seen -> inspector.accept(this, seen)));
  }

  /** Returns how long the server had certainly been up at a {@link System#nanoTime}. */
  long uptimeAt(long time) {
    ServerFacts known = facts;
    return known == null ? 0 : time - known.startedBy();
  }
}
