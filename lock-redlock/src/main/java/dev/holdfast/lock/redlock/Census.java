package dev.holdfast.lock.redlock;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Origin;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds and evicts holders across the masters. */
final class Census {
  private record Grant(String name, String id) {}

  private Census() {}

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

  /** Lists each grant that is on a majority, or could be, counting masters that cannot say. */
  static CompletableFuture<List<Holder>> holders(
      Masters masters, IntFunction<CompletableFuture<List<Holder>>> lookup) {
    Poll<List<Holder>> poll = masters.ask(lookup);
    return poll.judgedBy(() -> judge(masters, poll));
  }

  private static @Nullable List<Holder> judge(Masters masters, Poll<List<Holder>> poll) {
    Collection<List<Holder>> sightings =
        poll.answers().stream()
            .flatMap(List::stream)
            .collect(Collectors.groupingBy(holder -> new Grant(holder.name(), holder.grant())))
            .values();
    long quarantine = masters.quarantine();
    int cannotSay =
        masters.all.size()
            - poll.count((master, all) -> master.uptimeAt(poll.sentAt) >= quarantine);
    List<List<Holder>> possible =
        sightings.stream().filter(seen -> seen.size() + cannotSay >= masters.majority).toList();
    boolean certain =
        cannotSay < masters.majority
            && poll.answers().size() >= masters.majority
            && possible.stream().allMatch(seen -> seen.size() >= masters.majority);
    return certain || poll.isOverAfter(masters.grace)
        ? possible.stream().map(seen -> seen.get(0)).toList()
        : null;
  }

  /** Waits for the minority too, since a master that is left with the key is a vote to keep it. */
  static CompletableFuture<Boolean> evict(
      Masters masters, IntFunction<CompletableFuture<Boolean>> eviction) {
    Poll<Boolean> poll = masters.ask(eviction);
    return poll.judgedBy(
        () -> poll.isOverAfter(masters.grace) ? poll.answers().contains(true) : null);
  }
}
