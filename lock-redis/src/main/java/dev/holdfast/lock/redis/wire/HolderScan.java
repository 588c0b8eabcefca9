package dev.holdfast.lock.redis.wire;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lists one master's holders with {@code SCAN}, a page at a time, so that Redis is never held up.
 */
final class HolderScan {
  private static final int PAGE = 1_000;

  private final RedisStore store;
  private final Lane lane;

  /** By name, since a scan may return a key twice. */
  private final Map<String, List<Holder>> found = new ConcurrentHashMap<>();

  private final CompletableFuture<List<Holder>> result = new CompletableFuture<>();

  private HolderScan(RedisStore store, Lane lane) {
    this.store = store;
    this.lane = lane;
  }

  static CompletableFuture<List<Holder>> of(RedisStore store, Lane lane) {
    HolderScan scan = new HolderScan(store, lane);
    scan.readPage("0");
    return scan.result;
  }

  private void readPage(Object cursor) {
    // Only hashes: a string with a time to live is as likely to be a cache entry as a lock.
    Object[] arguments = {cursor, "MATCH", store.keys.scanPattern(), "COUNT", PAGE, "TYPE", "hash"};
    var unused =
        store
            .connectionOf(lane)
            .thenComposeAsync(
                connection -> connection.call(Connection.SCAN, arguments), store.topology.loop())
            .thenCompose(reply -> lookUp((List<?>) reply))
            .whenComplete(this::onPage);
  }

  private CompletableFuture<Object> lookUp(List<?> page) {
    List<CompletableFuture<?>> lookups = new ArrayList<>();
    for (Object key : (List<?>) page.get(1)) {
      // A helper key decodes to a name that is not its own, and so is found empty.
      String name = ((String) key).substring(store.keys.namespace.length());
      lookups.add(
          store
              .holders(name)
              .exceptionallyCompose(HolderScan::skipForeign)
              .thenAccept(holders -> found.put(name, holders)));
    }
    return CompletableFuture.allOf(lookups.toArray(CompletableFuture[]::new))
        .thenApply(all -> page.get(0));
  }

  private static CompletableFuture<List<Holder>> skipForeign(Throwable failure) {
    return RedisErrors.isForeignKey(Failures.unwrap(failure))
        ? completedFuture(List.of())
        : failedFuture(failure);
  }

  private void onPage(Object nextCursor, @Nullable Throwable failure) {
    if (failure != null) {
      result.completeExceptionally(RedisErrors.explain(lane.link.address, failure));
    } else if (nextCursor.equals("0")) {
      result.complete(found.values().stream().flatMap(List::stream).toList());
    } else {
      readPage(nextCursor);
    }
  }
}
