package dev.holdfast.lock.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Origin;
import dev.holdfast.lock.core.spi.Release;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.jspecify.annotations.Nullable;

/**
 * One try of a claim to have a node, within one session. Its claim creates and deletes one step at
 * a time. A node whose creation went unanswered is never adopted, only looked for and deleted.
 */
final class Place {
  /** The slash, the sequence number, and the length that goes before a path on the wire. */
  private static final int PATH_OVERHEAD = 15;

  final Line line;
  private final Connection connection;
  private final ClaimSpec spec;
  private final int nodeBytes;

  private volatile @Nullable Ticket ticket;

  /** Whether the node was created beside a writer of the same factory, which admits it. */
  private volatile boolean isDowngrade;

  // A downgrade and a deletion each set their own flag and then read the other, so one sees both.
  private volatile boolean hasDowngrade;
  private volatile boolean isLeaving;
  private boolean isInDoubt;
  private boolean left;

  /** Until a listing says otherwise, this is no standalone server's. */
  private volatile long zxid = -1;

  private volatile long writtenAt;

  Place(Connection connection, Layout layout, ClaimSpec spec) {
    this.connection = connection;
    this.spec = spec;
    String path = layout.lock(spec.name());
    this.nodeBytes = path.getBytes(UTF_8).length + prefix().length() + PATH_OVERHEAD;
    this.line = connection.session().enter(path, nodeBytes);
    if (layout.isSharedWithCurator) {
      // Curator creates the name's node and its own in two steps, and fails if it goes in between.
      line.isKept = true;
    }
  }

  private String prefix() {
    return Ticket.prefix(spec.id(), spec.access());
  }

  /** Says whether the node is known, nobody has tried to delete it, and its session lives. */
  boolean isStanding() {
    return ticket != null && !isLeaving && line.session.isAlive();
  }

  Ticket ticket() {
    return requireNonNull(ticket);
  }

  boolean isAdmittedBy(Listing listing) {
    return isDowngrade ? listing.has(ticket()) : listing.admits(ticket());
  }

  /** Returns when the latest successful creation or stamp was sent. */
  long writtenAt() {
    return writtenAt;
  }

  /** Returns until when the node is sure to last, given a successful write sent at this time. */
  long lastsUntil(long sentAt) {
    return connection.horizon.afterWrite(sentAt, zxid, line.session.timeout().toNanos());
  }

  private byte[] note() {
    Duration lease = Collections.min(List.of(spec.timeToLive(), line.session.timeout()));
    return new Note(Origin.HERE, lease, spec.name()).toBytes();
  }

  /**
   * Joins the back of the queue. Creating the name's node in the same transaction proves that the
   * queue was empty, so a free name needs no listing.
   */
  CompletableFuture<Listing> create() {
    Session session = line.session;
    boolean founding = !line.isShared;
    byte[] note = note();
    Op child = session.create(line.path + "/" + prefix(), note, CreateMode.EPHEMERAL_SEQUENTIAL);
    Request request = Request.under(session.createParent(line.path), founding, child, note.length);
    return write(founding ? request.listingOnFallback(line) : request.thenList(line))
        .thenCompose(
            reply -> {
              if (reply.code == Code.NONODE && reply.parentCode == Code.OK) {
                // The namespace's node is missing, or another client has just deleted the name's.
                return session.createAncestors(line.path).thenCompose(done -> create());
              }
              if (reply.code == Code.NONODE) {
                throw Errors.of(reply.parentCode, line.path);
              }
              return completedFuture(created(reply, founding && !reply.fellBack));
            });
  }

  /** Takes a granted writer's sequence number, which is ahead of all waiters, while it has it. */
  CompletableFuture<Listing> createBeside(Place writer) {
    writer.hasDowngrade = true;
    if (!writer.isStanding()) {
      return create();
    }
    byte[] note = note();
    String path = line.path + "/" + prefix() + writer.ticket().digits();
    Op check = Op.check(line.pathOf(writer.ticket()), -1);
    Op create = line.session.create(path, note, CreateMode.EPHEMERAL);
    return write(Request.atomic(note.length, check, create).thenList(line))
        .thenCompose(
            reply -> {
              if (reply.code == Code.NONODE) {
                return create();
              }
              isDowngrade = reply.code == Code.OK;
              return completedFuture(created(reply, false));
            });
  }

  private CompletableFuture<Request> write(Request request) {
    writtenAt = System.nanoTime();
    return line.session.submit(request);
  }

  /** Takes in the reply to a creation, and returns the queue that the node joined. */
  private Listing created(Request reply, boolean alone) {
    isInDoubt = reply.isInDoubt;
    if (!alone || isInDoubt) {
      line.isShared = true;
    }
    if (reply.code == Code.OK) {
      String path = ((OpResult.CreateResult) reply.lastResult()).getPath();
      ticket = requireNonNull(Ticket.parse(path.substring(path.lastIndexOf('/') + 1)));
      line.add(ticket());
    }

    reply.check(line.path);
    Listing joined = reply.listing;
    if (alone) {
      long created = ((OpResult.CreateResult) reply.results.get(0)).getStat().getCzxid();
      joined = new Listing(List.of(ticket()), created, null);
    }
    zxid = joined.zxid();
    return joined;
  }

  CompletableFuture<Listing> list() {
    return line.session
        .submit(Request.atomic(0).thenList(line))
        .thenApply(
            reply -> {
              reply.check(line.path);
              return reply.listing;
            });
  }

  /** Rewrites the node, which dates the grant. Answers false if the node is gone. */
  CompletableFuture<Boolean> stamp() {
    long sentAt = System.nanoTime();
    byte[] note = note();
    return confirm(Request.atomic(note.length, Op.setData(line.pathOf(ticket()), note, -1)))
        .thenApply(
            exists -> {
              writtenAt = sentAt;
              return exists;
            });
  }

  /** Has a quorum confirm that the node exists and that this session may still write. */
  CompletableFuture<Boolean> confirm() {
    return confirm(Request.atomic(0, Op.check(line.pathOf(ticket()), -1)));
  }

  private CompletableFuture<Boolean> confirm(Request request) {
    return line.session
        .submit(request)
        .thenApply(
            reply -> {
              if (reply.code == Code.NONODE || reply.code == Code.SESSIONEXPIRED) {
                return false;
              }
              reply.check(line.path);
              return true;
            });
  }

  /** Deletes the node through the current session, since its own may be dead only to us. */
  CompletableFuture<Release> delete() {
    isLeaving = true;
    Ticket known = ticket;
    if (known == null) {
      return isInDoubt ? deleteUnknown() : completedFuture(leave(Release.DONE));
    }
    line.stopWaiting(known);
    Op delete = Op.delete(line.pathOf(known), -1);
    boolean withParent = !line.isShared && !line.isKept;
    Session session = connection.session();
    CompletableFuture<Request> deletion =
        withParent
            ? session.submit(Request.andIfPossible(delete, Op.delete(line.path, -1)))
            : insistOn(session, delete);
    if (!withParent && !hasDowngrade) {
      line.passOver(known);
    }
    return deletion.thenApply(
        reply -> {
          if (!withParent || reply.fellBack || reply.isInDoubt) {
            line.isShared = true;
          }
          if (reply.code != Code.NONODE) {
            reply.check(line.path);
          }
          ticket = null;
          line.remove(known, reply.code == Code.OK && !hasDowngrade);
          if (!line.session.isAlive()) {
            session.changed(line.pathOf(known));
          }
          return leave(reply.code == Code.OK ? Release.DONE : Release.ABSENT);
        });
  }

  /**
   * Sends a deletion again as soon as the connection loses it, which keeps it ahead of the requests
   * of a successor who is already in.
   */
  private static CompletableFuture<Request> insistOn(Session session, Op delete) {
    return session
        .submit(Request.atomic(0, delete))
        .thenCompose(
            reply ->
                reply.code == Code.CONNECTIONLOSS
                    ? insistOn(session, delete).thenApply(Request::allowingNoNode)
                    : completedFuture(reply));
  }

  /**
   * A write goes before the listing, so that the listing is not older than the lost creation. Once
   * a session has reconnected, the leader refuses what its old connection still carries. It cannot
   * tell that for a session that only the client has given up.
   */
  private CompletableFuture<Release> deleteUnknown() {
    Session session = connection.session();
    Line current = session.equals(line.session) ? line : new Line(session, line.path);
    return session
        .submit(Request.atomic(0, Op.check(line.path, -1)).thenList(current))
        .thenCompose(
            reply -> {
              reply.allowingNoNode().check(line.path);
              // A creation from an earlier session may have landed late, beside this one.
              CompletableFuture<?>[] deletions =
                  reply.listing.tickets().stream()
                      .filter(found -> found.claim().equals(spec.id()))
                      .map(found -> deleteFound(session, found))
                      .toArray(CompletableFuture<?>[]::new);
              if (deletions.length > 0) {
                return CompletableFuture.allOf(deletions)
                    .thenApply(
                        deleted -> {
                          isInDoubt = false;
                          return leave(Release.DONE);
                        });
              }
              isInDoubt = !current.equals(line);
              return completedFuture(leave(isInDoubt ? Release.UNSETTLED : Release.DONE));
            });
  }

  private CompletableFuture<Void> deleteFound(Session session, Ticket found) {
    return session
        .submit(Request.atomic(0, Op.delete(line.pathOf(found), -1)))
        .thenAccept(reply -> reply.allowingNoNode().check(line.path));
  }

  private Release leave(Release outcome) {
    if (!left) {
      left = true;
      line.session.leave(line, nodeBytes);
      if (!line.session.isAlive()) {
        connection.sweeper.add(line.path);
      }
    }
    return outcome;
  }
}
