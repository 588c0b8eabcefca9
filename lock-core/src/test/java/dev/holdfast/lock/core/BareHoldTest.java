package dev.holdfast.lock.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Timeout.ThreadMode.SEPARATE_THREAD;

import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.core.spi.Access;
import dev.holdfast.lock.spi.Settings;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Bare holds that move into the engine when there is nobody left to release them. */
@Timeout(value = 20, threadMode = SEPARATE_THREAD)
class BareHoldTest {
  private final OneNameStore store = new OneNameStore(true);
  private final Context context =
      new Context(store, Settings.parse("timeout=1m&lease=10m"), new ThreadScheduler());
  private final Terms terms = Terms.of(Access.EXCLUSIVE, LockOptions.defaults(), context.lease);

  @Test
  void aDeadThreadsHoldLeavesNoGateForCloseToWaitFor() {
    Thread dead = new Thread(() -> {});
    BareHold hold = BareHold.tryTake(context, "dead", terms, dead);
    BareSlots.reveal(BareSlots.slotOf("dead"));
    assertThat(hold.isValid()).isFalse();
    assertThat(CompletableFuture.runAsync(new EngineFactory(context)::close))
        .succeedsWithin(Duration.ofSeconds(10));
    assertThat(store.isEmpty()).isTrue();
  }

  /** A rival may pin the slot between a late caller's taking it and seeing the factory closed. */
  @Test
  void aHoldThatMovesIntoAClosedFactoryEndsAtOnce() {
    new EngineFactory(context).close();
    Patience patience = Patience.of(0, Scheduler.FOREVER, context.timeout);
    Hold hold = context.gates.adopt(new Request("late", terms, patience, null, null));
    assertThat(hold.isValid()).isFalse();
    assertThat(store.isEmpty()).isTrue();
  }
}
