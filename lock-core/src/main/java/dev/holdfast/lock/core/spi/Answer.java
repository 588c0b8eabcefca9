package dev.holdfast.lock.core.spi;

import dev.holdfast.lock.Holder;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What the store said to an attempt. */
public sealed interface Answer {
  /**
   * The claim holds the name.
   *
   * @param timeToLive what the store promises, which may differ from what was asked for
   */
  record Granted(Duration timeToLive) implements Answer {}

  /**
   * Others hold the name or are ahead in its queue.
   *
   * @param holder one who is in the way, if known
   * @param changesIn when the answer may change with no signal, such as at the holder's expiry
   */
  record Busy(@Nullable Holder holder, @Nullable Duration changesIn) implements Answer {}
}
