package dev.holdfast.lock.core;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.LockTimeoutException;
import org.jspecify.annotations.Nullable;

/** How a wait ended, where the store did its part: with a {@link Grip}, or refused. */
sealed interface Outcome permits Grip, Outcome.Refusal {
  /** Others were in the way. It is a value because {@code tryLock} should not pay for a throw. */
  record Refusal(String name, @Nullable Holder holder) implements Outcome {
    LockTimeoutException toException(long wait) {
      String who;
      if (holder == null) {
        who = "others hold it or are ahead in its queue";
      } else if (holder.process() < 0) {
        who = "another library's client holds it";
      } else {
        who =
            "process %d on %s holds it (%s since %s)"
                .formatted(holder.process(), holder.host(), holder.mode(), holder.since());
      }
      return new LockTimeoutException(
          "Gave up on lock %s after %d ms: %s"
              .formatted(Names.quote(name), NANOSECONDS.toMillis(Math.max(wait, 0)), who),
          holder);
    }
  }
}
