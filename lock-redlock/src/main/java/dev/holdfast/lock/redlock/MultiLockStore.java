package dev.holdfast.lock.redlock;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.core.spi.Store;
import dev.holdfast.lock.redlock.MultiLockPart.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Redisson's own locks by majority. It has no scan or job marker, so those are RedLock's. */
final class MultiLockStore implements Store {
  private static final Logger log = LoggerFactory.getLogger(MultiLockStore.class);

  private final Masters masters;
  private final RedLockStore redLock;
  private final List<Server> servers;

  /** The clients are in the order of the masters. */
  MultiLockStore(Masters masters, List<RedissonClient> clients) {
    this.masters = masters;
    this.redLock = new RedLockStore(masters);
    // Masters are asked one by one, and a silent minority must fit in the timeout and the lease.
    long patience =
        Math.min(masters.settings.timeout().toNanos(), masters.settings.lease().toNanos())
            / clients.size();
    this.servers =
        IntStream.range(0, clients.size())
            .mapToObj(
                i ->
                    new Server(
                        masters.all.get(i).address,
                        masters.settings.namespace(),
                        ((Redisson) clients.get(i)).getCommandExecutor(),
                        patience))
            .toList();
    log.warn(
        "strategy=multilock asks masters one by one, so a slow one delays every call and can make a free lock unavailable within the wait. A master that restarts empty can give a held lock to a second holder. strategy=redlock has neither fault.");
  }

  @Override
  public String description() {
    return masters.description + "?strategy=multilock";
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of();
  }

  @Override
  public Claim claim(ClaimSpec spec, Signals signals) {
    return new MultiLockClaim(masters, spec, owner -> parts(spec.name(), owner));
  }

  private List<MultiLockPart> parts(String name, String owner) {
    return servers.stream().map(server -> new MultiLockPart(server, name, owner)).toList();
  }

  @Override
  public CompletableFuture<List<Holder>> holders(String name) {
    List<MultiLockPart> parts = parts(name, "");
    return Census.holders(masters, i -> parts.get(i).holders());
  }

  /** Looks the names up one at a time, so that a scan does not crowd renewals out of the pools. */
  @Override
  public CompletableFuture<List<Holder>> holders() {
    return redLock
        .holders()
        .thenCompose(
            found -> {
              List<Holder> all = new ArrayList<>();
              CompletableFuture<?> done = completedFuture(all);
              for (Holder each : found) {
                done = done.thenCompose(earlier -> holders(each.name())).thenAccept(all::addAll);
              }
              return done.thenApply(last -> all);
            });
  }

  @Override
  public CompletableFuture<Boolean> evict(Holder holder) {
    if (!MultiLockPart.OWNER.matcher(holder.grant()).matches()) {
      return redLock.evict(holder);
    }
    List<MultiLockPart> parts = parts(holder.name(), holder.grant());
    return Census.evict(masters, i -> parts.get(i).evict());
  }

  @Override
  public CompletableFuture<Boolean> advance(String job, String tick, String caller) {
    return redLock.advance(job, tick, caller);
  }

  @Override
  public void close() {
    redLock.close();
  }
}
