package dev.holdfast.lock.redis.wire;

/**
 * Keeps the event loop awake for a moment after a lone reply, if the caller has lately been coming
 * straight back. Waking a sleeping thread costs about as much as a round trip on loopback.
 */
final class Linger {
  private static final long LONGEST = 10_000;

  private volatile boolean expecting;
  private volatile long repliedAt;
  private volatile boolean callerIsPrompt;

  /** Any thread may call this. */
  void onRequest() {
    if (expecting) {
      callerIsPrompt = System.nanoTime() - repliedAt < LONGEST;
      expecting = false;
    }
  }

  void around(Runnable reply) {
    repliedAt = System.nanoTime();
    expecting = true;
    reply.run();
    while (expecting && callerIsPrompt && System.nanoTime() - repliedAt < LONGEST) {
      Thread.onSpinWait();
    }
  }
}
