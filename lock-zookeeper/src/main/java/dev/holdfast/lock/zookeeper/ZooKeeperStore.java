package dev.holdfast.lock.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.core.spi.Store;
import dev.holdfast.lock.spi.Settings;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;

/** One namespace in ZooKeeper. */
final class ZooKeeperStore implements Store {
  private final Connection connection;
  private final Layout layout;
  private final Census census;

  ZooKeeperStore(Connection connection, Settings settings) {
    this.connection = connection;
    this.layout = new Layout(connection.client.base, settings.namespace());
    this.census = new Census(connection, layout, settings.timeout());
  }

  @Override
  public String description() {
    return connection.description();
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.FENCING, Capability.FAIR, Capability.READ_WRITE, Capability.SEMAPHORE);
  }

  @Override
  public Claim claim(ClaimSpec spec, Signals signals) {
    return new ZooKeeperClaim(connection, layout, census, spec, signals);
  }

  @Override
  public CompletableFuture<List<Holder>> holders(String name) {
    return census.holders(name);
  }

  @Override
  public CompletableFuture<List<Holder>> holders() {
    return census.holders();
  }

  @Override
  public CompletableFuture<Boolean> evict(Holder holder) {
    if (Ticket.parse(holder.grant()) == null) {
      return completedFuture(false);
    }
    Session session = connection.session();
    String parent = layout.lock(holder.name());
    String path = parent + "/" + holder.grant();
    return session
        .submit(Request.atomic(0, Op.delete(path, -1)))
        .thenApply(
            reply -> {
              if (reply.code == Code.NONODE) {
                return false;
              }
              reply.check(path);
              session.changed(path);
              connection.sweeper.add(parent);
              return true;
            });
  }

  /** A stale read does no harm: markers only rise, and the write checks the version. */
  @Override
  public CompletableFuture<Boolean> advance(String job, String tick, String caller) {
    Session session = connection.session();
    String path = layout.marker(job);
    String wanted = tick + " " + caller;
    byte[] data = wanted.getBytes(UTF_8);
    return session
        .read(path)
        .thenCompose(
            node -> {
              String marker = node == null ? "" : node.text();
              if (marker.split(" ", 2)[0].compareTo(tick) >= 0) {
                return completedFuture(marker.equals(wanted));
              }
              Op write =
                  node == null
                      ? session.create(path, data, CreateMode.PERSISTENT)
                      : Op.setData(path, data, node.stat().getVersion());
              return session
                  .submit(Request.atomic(data.length, write))
                  .thenCompose(
                      reply ->
                          switch (reply.code) {
                            case OK -> completedFuture(true);
                            case NODEEXISTS, BADVERSION -> advance(job, tick, caller);
                            case NONODE ->
                                session
                                    .createAncestors(path)
                                    .thenCompose(created -> advance(job, tick, caller));
                            default -> throw Errors.of(reply.code, path);
                          });
            });
  }

  @Override
  public void close() {
    connection.close();
  }
}
