package dev.holdfast.lock.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.LockConfigurationException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** One ZooKeeper session. Nothing that was learnt or created in it carries over to the next. */
final class Session {
  /** The data of a name's node that Holdfast made. It deletes no other. */
  static final String OUR_MARK = "holdfast";

  /**
   * When a session ends, the paths of all its nodes go into one transaction. Servers can neither
   * replicate nor reload one above twice {@code jute.maxbuffer}, which would take them down.
   */
  private static final long MOST_PATH_BYTES =
      Integer.getInteger(
              ZKClientConfig.JUTE_MAXBUFFER, ZKClientConfig.CLIENT_MAX_PACKET_LENGTH_DEFAULT)
          * 15L
          / 8;

  /** A node's data and stat. */
  record Node(String text, Stat stat) {}

  final ZooKeeper zooKeeper;
  private final Client client;
  private final int chrootBytes;
  private final Pipeline pipeline;
  private final Map<String, Line> lines = new ConcurrentHashMap<>();
  private final Set<Line> idle = ConcurrentHashMap.newKeySet();
  private final AtomicLong pathBytes = new AtomicLong();
  private final Watcher ticketWatcher = this::onTicketChange;

  Session(Client client, ZooKeeper zooKeeper) {
    this.client = client;
    this.zooKeeper = zooKeeper;
    this.chrootBytes = client.chroot().getBytes(UTF_8).length;
    this.pipeline = new Pipeline(zooKeeper);
  }

  boolean isAlive() {
    return zooKeeper.getState().isAlive();
  }

  /** Returns what the server agreed to, which may not be what was asked for. */
  Duration timeout() {
    return Duration.ofMillis(zooKeeper.getSessionTimeout());
  }

  CompletableFuture<Request> submit(Request request) {
    return pipeline.submit(request);
  }

  Op create(String path, byte[] data, CreateMode mode) {
    return Op.create(path, data, client.aclFor(path), mode);
  }

  /** A container, so that the server removes it where its last client was killed. */
  Op createParent(String path) {
    return create(path, OUR_MARK.getBytes(UTF_8), CreateMode.CONTAINER);
  }

  /** Creates the missing ancestors of a path, ahead of any later request. */
  CompletableFuture<Void> createAncestors(String path) {
    CompletableFuture<Request> denied = completedFuture(null);
    // The first is the chroot, which Curator may have made as a container.
    for (int end = chrootBytes > 0 ? 0 : path.indexOf('/', 1);
        end >= 0;
        end = path.indexOf('/', end + 1)) {
      Op create = create(path.substring(0, Math.max(end, 1)), new byte[0], CreateMode.CONTAINER);
      denied =
          denied.thenCombine(
              submit(Request.atomic(0, create)),
              (earlier, reply) ->
                  switch (reply.code) {
                    case OK, NODEEXISTS -> null;
                    case NONODE -> earlier == null ? reply : earlier;
                    default -> reply;
                  });
    }
    return denied.thenAccept(
        reply -> {
          if (reply != null) {
            reply.check(reply.ops.get(0).getPath());
          }
        });
  }

  /** Reads a node, which is null if it does not exist. The answer may be stale. */
  CompletableFuture<@Nullable Node> read(String path) {
    CompletableFuture<@Nullable Node> node = new CompletableFuture<>();
    zooKeeper.getData(
        path,
        null,
        (rc, unused, context, data, stat) -> {
          switch (Code.get(rc)) {
            case OK -> node.complete(new Node(data == null ? "" : new String(data, UTF_8), stat));
            case NONODE -> node.complete(null);
            default -> node.completeExceptionally(Errors.of(Code.get(rc), path));
          }
        },
        null);
    return node;
  }

  /** Counts a claim that may create a node of this many bytes. {@link #leave} undoes it. */
  Line enter(String path, int nodeBytes) {
    if (pathBytes.addAndGet(nodeBytes + chrootBytes) > MOST_PATH_BYTES) {
      pathBytes.addAndGet(-nodeBytes - chrootBytes);
      throw new LockConfigurationException(
          "One ZooKeeper session can own %d bytes of paths, and this factory's holds and waits have reached that. Hold fewer or shorter names, use more factories with a client each, or raise jute.maxbuffer on every server and here."
              .formatted(MOST_PATH_BYTES));
    }
    return lines.compute(
        path,
        (key, known) -> {
          Line line = known == null ? new Line(this, path) : known;
          line.isShared |= known != null;
          line.isRecent = true;
          line.users++;
          return line;
        });
  }

  void leave(Line line, int nodeBytes) {
    pathBytes.addAndGet(-nodeBytes - chrootBytes);
    lines.compute(
        line.path,
        (key, same) -> {
          if (--line.users == 0) {
            if (!line.isShared) {
              return null;
            }
            idle.add(line);
          }
          return line;
        });
  }

  /**
   * Forgets the shared lines that no claim has used since the last call, and passes on their paths.
   *
   * @param all whether to spare no unused line, because no further call will come
   */
  void retireIdle(boolean all, Sweeper sweeper) {
    for (Line line : List.copyOf(idle)) {
      if (line.isRecent && !all) {
        line.isRecent = false;
      } else if (idle.remove(line)
          && lines.computeIfPresent(line.path, (key, now) -> now.users == 0 ? null : now) == null) {
        sweeper.add(line.path);
      }
    }
  }

  /** Deletes a node, and answers false if it has children. */
  CompletableFuture<Boolean> deleteIfEmpty(String path) {
    return submit(Request.atomic(0, Op.delete(path, -1)))
        .thenApply(
            reply -> {
              if (reply.code != Code.NOTEMPTY && reply.code != Code.NONODE) {
                reply.check(path);
              }
              return reply.code != Code.NOTEMPTY;
            });
  }

  /** Watches with {@code getData}, which unlike {@code exists} leaves no watch on a gone node. */
  void watch(Line line, Ticket ticket) {
    zooKeeper.getData(
        line.pathOf(ticket),
        ticketWatcher,
        (rc, path, context, data, stat) -> {
          if (rc != Code.OK.intValue()) {
            line.notWatching(ticket.node());
          }
          if (rc == Code.NONODE.intValue()) {
            line.refresh();
          }
        },
        null);
  }

  private void onTicketChange(WatchedEvent event) {
    if (event.getPath() != null) {
      changed(event.getPath());
    }
  }

  /** Tells the waiters of a name that one of its tickets has changed or gone. */
  void changed(String ticketPath) {
    int slash = ticketPath.lastIndexOf('/');
    Line line = lines.get(ticketPath.substring(0, slash));
    if (line != null) {
      line.notWatching(ticketPath.substring(slash + 1));
      line.refresh();
    }
  }
}
