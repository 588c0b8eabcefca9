package dev.holdfast.lock.redis.wire;

import io.netty.channel.EventLoop;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Hands replies to their callers, in order, at a pace that keeps the server and the callers both at
 * work. Confined to the event loop.
 *
 * <p>A large batch is handed out in slices, between which the next batch can leave; otherwise all
 * callers would move as one herd, with the server idle while they run. After a lone reply the loop
 * stays awake for a moment if the caller has lately been coming straight back, since waking a
 * sleeping thread costs about as much as a round trip on loopback.
 */
final class Outbox {
  private static final int SLICE = 16;
  private static final long LONGEST_LINGER = 10_000;

  record Reply(Operation operation, Object value) {}

  private final EventLoop loop;
  private final boolean mayLinger;
  private final Queue<Reply> replies = new ArrayDeque<>();

  private volatile boolean expecting;
  private volatile long repliedAt;
  private volatile boolean callerIsPrompt;

  Outbox(EventLoop loop, boolean mayLinger) {
    this.loop = loop;
    this.mayLinger = mayLinger;
  }

  void add(Reply reply) {
    replies.add(reply);
    if (replies.size() == 1) {
      loop.execute(this::handOut);
    }
  }

  private void handOut() {
    if (replies.size() == 1 && mayLinger) {
      repliedAt = System.nanoTime();
      expecting = true;
    }
    for (int i = 0; i < SLICE && !replies.isEmpty(); i++) {
      Reply reply = replies.remove();
      reply.operation.complete(reply.value);
    }
    if (!replies.isEmpty()) {
      loop.execute(this::handOut);
    }
    while (expecting && callerIsPrompt && System.nanoTime() - repliedAt < LONGEST_LINGER) {
      Thread.onSpinWait();
    }
  }

  /** Notes that a request has been queued for the loop. Any thread may call this. */
  void onRequest() {
    if (expecting) {
      callerIsPrompt = System.nanoTime() - repliedAt < 2 * LONGEST_LINGER;
      expecting = false;
    }
  }
}
