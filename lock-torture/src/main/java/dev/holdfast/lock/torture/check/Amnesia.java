package dev.holdfast.lock.torture.check;

import dev.holdfast.lock.torture.history.Event;
import dev.holdfast.lock.torture.history.History;
import dev.holdfast.lock.torture.history.Kind;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The times at which the store may have forgotten, and the little that each of them excuses. */
final class Amnesia {
  private final List<Event> ofHolds;
  private final List<Event> ofTicks;
  private final long lease;

  Amnesia(History history) {
    ofHolds = history.of(Kind.FORGOT_HOLDS);
    ofTicks = history.of(Kind.FORGOT_TICKS);
    lease = history.lease();
  }

  /**
   * Names the fault that lets these holds clash, if any: one was asked for before it ended, one
   * began after it began, and one was over within a lease of it, as a forgotten hold must be.
   */
  @Nullable String excuseFor(List<Hold> clash) {
    return find(
        ofHolds,
        clash.get(0).name(),
        forgot ->
            clash.stream().anyMatch(hold -> hold.asked() < forgot.at())
                && clash.stream().anyMatch(hold -> hold.from() > forgot.since())
                && clash.stream().anyMatch(hold -> hold.until() < forgot.at() + lease));
  }

  /** Names the fault that erased the job's marker between these two times, if any. */
  @Nullable String excuseForTick(String job, long firstAsked, long secondRan) {
    return find(ofTicks, job, forgot -> firstAsked < forgot.at() && secondRan > forgot.since());
  }

  private static @Nullable String find(List<Event> events, String name, Predicate<Event> fits) {
    return events.stream()
        .filter(forgot -> forgot.subject().equals(name))
        .filter(fits)
        .map(Event::id)
        .findFirst()
        .orElse(null);
  }
}
