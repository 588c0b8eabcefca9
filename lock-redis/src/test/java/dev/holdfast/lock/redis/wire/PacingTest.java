package dev.holdfast.lock.redis.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class PacingTest {
  private static final long MILLISECOND = 1_000_000;

  /** Returns whether another batch may follow one of this size at once. */
  private static boolean overlaps(Pacing pacing, int size, boolean isConnected) {
    AtomicBoolean next = new AtomicBoolean();
    pacing.onDeparture(size, isConnected, () -> next.set(true));
    boolean atOnce = next.get();
    pacing.onEnd(size);
    assertThat(next).isTrue();
    return atOnce;
  }

  @Test
  void smallBatchesOverlapOnlyWhileEveryReplyHasBeenSlow() {
    Pacing pacing = new Pacing(true);
    assertThat(overlaps(pacing, 1, true)).isFalse();

    pacing.onReply(MILLISECOND);
    assertThat(overlaps(pacing, 1, true)).isTrue();
    assertThat(overlaps(pacing, 256, true)).isFalse();

    pacing.onReply(MILLISECOND / 10);
    pacing.onReply(MILLISECOND);
    assertThat(overlaps(pacing, 1, true)).isFalse();
  }

  @Test
  void noneOverlapsWhileDiallingOrWithReplicasToWaitFor() {
    Pacing dialling = new Pacing(true);
    Pacing replicated = new Pacing(false);
    dialling.onReply(MILLISECOND);
    replicated.onReply(MILLISECOND);

    assertThat(overlaps(dialling, 1, false)).isFalse();
    assertThat(overlaps(replicated, 1, true)).isFalse();
  }
}
