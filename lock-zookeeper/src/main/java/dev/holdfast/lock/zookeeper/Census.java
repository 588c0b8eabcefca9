package dev.holdfast.lock.zookeeper;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Origin;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.zookeeper.KeeperException.Code;
import org.jspecify.annotations.Nullable;

/** Finds out who holds what. */
final class Census {
  private static final int NAMES_PER_STEP = 256;
  private static final int FACTORIES_REMEMBERED = 1_024;

  private final Connection connection;
  private final Layout layout;
  private final Duration timeout;
  private final Map<String, Origin> originByFactory = new ConcurrentHashMap<>();

  Census(Connection connection, Layout layout, Duration timeout) {
    this.connection = connection;
    this.layout = layout;
    this.timeout = timeout;
  }

  /** Says who is in the way, with no I/O for a factory that was in the way before. Never fails. */
  CompletableFuture<@Nullable Holder> glimpse(Line line, String name, Ticket ticket) {
    Origin known =
        ticket.claim().isEmpty() ? Origin.UNKNOWN : originByFactory.get(ticket.factory());
    if (known != null) {
      return completedFuture(
          known.holding(name, ticket.access().mode(), null, line.session.timeout(), ticket.node()));
    }
    return describe(line.session, line.path, name, ticket)
        .handle(
            (holder, failure) -> {
              if (holder != null) {
                if (originByFactory.size() >= FACTORIES_REMEMBERED) {
                  originByFactory.clear();
                }
                originByFactory.put(ticket.factory(), new Origin(holder.process(), holder.host()));
              }
              return holder;
            });
  }

  CompletableFuture<List<Holder>> holders(String name) {
    Session session = caughtUp();
    String path = layout.lock(name);
    return holdersAmong(session, path, name, children(session, path, false));
  }

  CompletableFuture<List<Holder>> holders() {
    Session session = caughtUp();
    return inTime(children(session, layout.root(), false))
        .thenCompose(segments -> scan(session, segments, new ArrayList<>()));
  }

  /** Has a follower catch up with the leader before it answers the next read. */
  private Session caughtUp() {
    Session session = connection.session();
    session.zooKeeper.sync("/", (rc, path, context) -> {}, null);
    return session;
  }

  private CompletableFuture<List<Holder>> scan(
      Session session, List<String> segments, List<Holder> found) {
    if (segments.isEmpty()) {
      return completedFuture(found);
    }
    int count = Math.min(segments.size(), NAMES_PER_STEP);
    List<CompletableFuture<List<Holder>>> step = new ArrayList<>();
    for (String segment : segments.subList(0, count)) {
      String path = layout.under(segment);
      if (!segment.equals(Layout.MARKERS)) {
        step.add(
            holdersAmong(session, path, Layout.unescape(segment), children(session, path, true)));
      }
    }
    return inTime(all(step))
        .thenCompose(
            lists -> {
              lists.forEach(found::addAll);
              return scan(session, segments.subList(count, segments.size()), found);
            });
  }

  private CompletableFuture<List<Holder>> holdersAmong(
      Session session, String path, String name, CompletableFuture<List<String>> children) {
    return children.thenCompose(
        nodes -> {
          List<Ticket> tickets = Listing.of(nodes, 0).holders();
          return all(tickets.stream().map(each -> describe(session, path, name, each)).toList())
              .thenCompose(
                  holders ->
                      // All have just left, and those who waited behind them hold the name now.
                      holders.isEmpty() && !tickets.isEmpty()
                          ? holdersAmong(session, path, name, children(session, path, false))
                          : completedFuture(holders));
        });
  }

  private CompletableFuture<@Nullable Holder> describe(
      Session session, String path, String name, Ticket ticket) {
    return session
        .read(path + "/" + ticket.node())
        .thenApply(
            node -> {
              if (node == null) {
                return null;
              }
              Note note = ticket.claim().isEmpty() ? null : Note.parse(node.text());
              if (note == null) {
                note = new Note(Origin.UNKNOWN, session.timeout(), name);
              }
              Instant since = Instant.ofEpochMilli(node.stat().getMtime());
              return note.origin()
                  .holding(note.name(), ticket.access().mode(), since, note.lease(), ticket.node());
            });
  }

  /** With no namespace, a scan also meets other applications' nodes, which it may not read. */
  private CompletableFuture<List<String>> children(Session session, String path, boolean scanning) {
    CompletableFuture<List<String>> listed = new CompletableFuture<>();
    session.zooKeeper.getChildren(
        path,
        null,
        (rc, unused, context, children) -> {
          Code code = Code.get(rc);
          if (code == Code.OK) {
            listed.complete(children);
          } else if (code == Code.NONODE
              || (code == Code.NOAUTH && scanning && layout.isSharedWithCurator)) {
            listed.complete(List.of());
          } else {
            listed.completeExceptionally(Errors.of(code, path));
          }
        },
        null);
    return listed;
  }

  /** Gathers the results that are not null. */
  private static <T> CompletableFuture<List<T>> all(
      List<? extends CompletableFuture<? extends @Nullable T>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .thenApply(
            done -> {
              List<T> results = new ArrayList<>();
              for (CompletableFuture<? extends @Nullable T> future : futures) {
                T result = future.join();
                if (result != null) {
                  results.add(result);
                }
              }
              return results;
            });
  }

  private <T> CompletableFuture<T> inTime(CompletableFuture<T> step) {
    return step.orTimeout(timeout.toNanos(), NANOSECONDS);
  }
}
