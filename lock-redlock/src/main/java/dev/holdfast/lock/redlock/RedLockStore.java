package dev.holdfast.lock.redlock;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Origin;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.core.spi.Store;
import dev.holdfast.lock.redis.wire.RedisStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Several Redis stores as one, by majority. */
final class RedLockStore implements Store {
  /** Semaphores and strict order are unsafe on a majority: two majorities can count differently. */
  private static final Set<Capability> CAPABILITIES =
      Set.of(Capability.FENCING, Capability.READ_WRITE);

  private static final Duration LOOKUP_GRACE = Duration.ofMillis(100);

  private record Grant(String name, String id) {}

  private final Masters masters;

  RedLockStore(Masters masters) {
    this.masters = masters;
  }

  /** Returns a holder under the id that all masters share. */
  static Holder shared(Holder holder) {
    return new Origin(holder.process(), holder.host())
        .holding(
            holder.name(),
            holder.mode(),
            holder.since(),
            holder.timeLeft(),
            Seat.sharedId(holder.grant()));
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
    return masters.ask(i -> lookup.apply(masters.all.get(i).store)).judgedBy(this::judgeHolders);
  }

  /** Lists each grant that is on a majority, or could be, counting masters that cannot say. */
  private @Nullable List<Holder> judgeHolders(Poll<List<Holder>> poll) {
    if (!isComplete(poll) && !poll.majorityAnswered()) {
      return null;
    }
    Map<Grant, List<Holder>> sightings =
        poll.answers().stream()
            .flatMap(List::stream)
            .map(RedLockStore::shared)
            .collect(Collectors.groupingBy(holder -> new Grant(holder.name(), holder.grant())));
    if (!poll.isOver()
        && sightings.values().stream().anyMatch(seen -> seen.size() < masters.majority)) {
      poll.giveStragglers(LOOKUP_GRACE);
      return null;
    }
    long quarantine = masters.quarantine();
    int cannotSay =
        masters.all.size()
            - poll.count((i, holders) -> masters.all.get(i).uptimeAt(poll.sentAt) >= quarantine);
    return sightings.values().stream()
        .filter(seen -> seen.size() + cannotSay >= masters.majority)
        .map(seen -> seen.get(0))
        .toList();
  }

  @Override
  public CompletableFuture<Boolean> evict(Holder holder) {
    return masters
        .ask(i -> evictFrom(masters.all.get(i).store, holder))
        .judgedBy(
            poll -> {
              // Any master that is left with the key helps the holder to keep its majority.
              poll.giveStragglers(LOOKUP_GRACE);
              return isComplete(poll) ? Boolean.valueOf(poll.count((i, ended) -> ended) > 0) : null;
            });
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
    return masters
        .ask(i -> masters.all.get(i).store.advance(job, tick, caller))
        .judgedBy(
            poll -> {
              if (poll.hasMajority((i, ours) -> ours)) {
                return true;
              }
              int refusals = poll.count((i, ours) -> !ours);
              poll.giveStragglers(LOOKUP_GRACE);
              return (masters.vetoes(refusals) || isComplete(poll)) ? Boolean.FALSE : null;
            });
  }

  /** Says whether a poll is over, and throws if it ended with too few answers. */
  private static boolean isComplete(Poll<?> poll) {
    if (poll.isOver() && !poll.majorityAnswered()) {
      throw poll.noMajority(List.of());
    }
    return poll.isOver();
  }

  @Override
  public void close() {
    masters.close();
  }
}
