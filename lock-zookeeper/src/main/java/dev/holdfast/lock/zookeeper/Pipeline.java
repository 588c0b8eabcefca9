package dev.holdfast.lock.zookeeper;

import dev.holdfast.lock.core.spi.Batcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;

/**
 * Sends a session's requests in order, many in one {@code multi}, with one listing per name right
 * behind it. A {@code multi} fails as a whole, and its requests then go again one by one.
 */
final class Pipeline {
  private static final int LARGEST_BATCH = 1_000;

  /** A quarter of the default {@code jute.maxbuffer}, above which a server hangs up. */
  private static final int LARGEST_MULTI_BYTES = 256 << 10;

  private final ZooKeeper zooKeeper;
  private final Batcher<Request> batcher = new Batcher<>(LARGEST_BATCH, Runnable::run, this::send);

  Pipeline(ZooKeeper zooKeeper) {
    this.zooKeeper = zooKeeper;
  }

  CompletableFuture<Request> submit(Request request) {
    if (zooKeeper.getState().isAlive()) {
      batcher.add(request);
    } else {
      request.code = Code.SESSIONEXPIRED;
      request.done.complete(request);
    }
    return request.done;
  }

  private void send(List<Request> batch, Runnable ended) {
    int count = 1;
    int bytes = batch.get(0).bytes;
    while (count < batch.size() && (bytes += batch.get(count).bytes) <= LARGEST_MULTI_BYTES) {
      count++;
    }
    List<Request> rest = batch.subList(count, batch.size());
    new Call(batch.subList(0, count), rest.isEmpty() ? ended : () -> send(rest, ended)).together();
  }

  private record Listed(Code code, Listing listing) {
    static final Listed NOTHING = new Listed(Code.OK, Listing.EMPTY);
  }

  private final class Call {
    private final List<Request> requests;
    private final Runnable ended;
    private final AtomicInteger awaited = new AtomicInteger();
    private final Map<Line, Listed> listings = new HashMap<>();
    private boolean refused;

    Call(List<Request> requests, Runnable ended) {
      this.requests = requests;
      this.ended = ended;
    }

    void together() {
      awaited.set(1);
      List<Op> ops = new ArrayList<>();
      requests.forEach(request -> ops.addAll(request.ops));
      if (!ops.isEmpty()) {
        awaited.incrementAndGet();
        zooKeeper.multi(ops, (rc, path, context, results) -> onShared(rc, results), null);
      }
      list();
    }

    private void onShared(int rc, @Nullable List<OpResult> results) {
      refused = rc != Code.OK.intValue() && results != null;
      int start = 0;
      for (Request request : requests) {
        int end = start + request.ops.size();
        if (end > start) {
          record(request, rc, results == null ? null : results.subList(start, end));
        }
        start = end;
      }
      arrived();
    }

    private void apart() {
      refused = false;
      awaited.set(1);
      for (Request request : requests) {
        request.fallBack();
        for (int i = 0; i < request.fallback.size() && !request.ops.isEmpty(); i++) {
          boolean decisive = i == request.decisive;
          awaited.incrementAndGet();
          zooKeeper.multi(
              request.fallback.get(i),
              (rc, path, context, results) -> {
                if (decisive) {
                  record(request, rc, results);
                } else if (rc != Code.NODEEXISTS.intValue() && rc != Code.NONODE.intValue()) {
                  request.parentCode = Code.get(rc);
                }
                arrived();
              },
              null);
        }
      }
      list();
    }

    private void record(Request request, int rc, @Nullable List<OpResult> results) {
      request.code = Code.get(rc);
      request.isInDoubt = results == null;
      if (request.code == Code.OK && results != null) {
        request.results = results;
      }
    }

    private void list() {
      List<Line> lines = new ArrayList<>();
      listings.clear();
      for (Request request : requests) {
        if (request.toList != null && listings.put(request.toList, Listed.NOTHING) == null) {
          lines.add(request.toList);
        }
      }
      awaited.addAndGet(lines.size());
      for (Line line : lines) {
        zooKeeper.getChildren(
            line.path,
            null,
            (rc, path, context, children, stat) -> {
              Listed listed =
                  switch (Code.get(rc)) {
                    case OK -> new Listed(Code.OK, Listing.of(children, stat.getPzxid()));
                    case NONODE -> Listed.NOTHING;
                    default -> new Listed(Code.get(rc), Listing.EMPTY);
                  };
              listings.put(line, listed);
              if (listed.code == Code.OK) {
                line.listed(listed.listing);
              }
              arrived();
            },
            null);
      }
      arrived();
    }

    private void arrived() {
      if (awaited.decrementAndGet() > 0) {
        return;
      }
      if (refused && !isItsOwnFallback()) {
        apart();
        return;
      }
      for (Request request : requests) {
        Listed listed = listings.getOrDefault(request.toList, Listed.NOTHING);
        request.listingCode = listed.code;
        request.listing = listed.listing;
        request.done.complete(request);
      }
      listings.keySet().forEach(Line::review);
      ended.run();
    }

    private boolean isItsOwnFallback() {
      Request first = requests.get(0);
      return requests.size() == 1 && first.fallback.equals(List.of(first.ops));
    }
  }
}
