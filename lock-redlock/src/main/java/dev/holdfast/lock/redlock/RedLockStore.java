package dev.holdfast.lock.redlock;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Pump;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.core.spi.Store;
import dev.holdfast.lock.redis.wire.RedisStore;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Several Redis stores as one, by majority. */
final class RedLockStore implements Store {
  /** Semaphores and strict order are unsafe on a majority: two majorities can count differently. */
  private static final Set<Capability> CAPABILITIES =
      Set.of(Capability.FENCING, Capability.READ_WRITE);

  private final Masters masters;

  RedLockStore(Masters masters) {
    this.masters = masters;
  }

  @Override
  public String description() {
    return masters.description;
  }

  @Override
  public Set<Capability> capabilities() {
    return CAPABILITIES;
  }

  @Override
  public Pump pump() {
    return masters.all.get(0).store.pump();
  }

  @Override
  public Claim claim(ClaimSpec spec, Signals signals) {
    return new RedLockClaim(masters, spec, signals);
  }

  @Override
  public CompletableFuture<List<Holder>> holders(String name) {
    return holdersFrom(store -> store.holders(name));
  }

  @Override
  public CompletableFuture<List<Holder>> holders() {
    return holdersFrom(RedisStore::holders);
  }

  private CompletableFuture<List<Holder>> holdersFrom(
      Function<RedisStore, CompletableFuture<List<Holder>>> lookup) {
    return Census.holders(
        masters,
        i ->
            lookup
                .apply(masters.all.get(i).store)
                .thenApply(holders -> holders.stream().map(Census::shared).toList()));
  }

  @Override
  public CompletableFuture<Boolean> evict(Holder holder) {
    return Census.evict(masters, i -> evictFrom(masters.all.get(i).store, holder));
  }

  private static CompletableFuture<Boolean> evictFrom(RedisStore store, Holder holder) {
    return store
        .holders(holder.name())
        .thenCompose(
            holders ->
                holders.stream()
                    .filter(each -> Seat.sharedId(each.grant()).equals(holder.grant()))
                    .map(store::evict)
                    .reduce(
                        completedFuture(false),
                        (some, more) -> some.thenCombine(more, Boolean::logicalOr)));
  }

  @Override
  public CompletableFuture<Boolean> advance(String job, String tick, String caller) {
    return new Ticks(masters, job, tick, caller).advance();
  }

  @Override
  public void close() {
    masters.drain();
    masters.close();
  }
}
