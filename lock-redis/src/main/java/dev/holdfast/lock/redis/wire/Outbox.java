package dev.holdfast.lock.redis.wire;

import io.netty.channel.EventLoop;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Hands replies to their callers, in order, at a pace that keeps the server and the callers both at
 * work. Confined to the event loop.
 *
 * <p>A large batch is handed out in slices, between which the next batch can leave; otherwise all
 * callers would move as one herd, with the server idle while they run.
 */
final class Outbox {
  private static final int SLICE = 16;

  record Reply(Operation operation, Object value) {}

  private final EventLoop loop;

  private final Queue<Reply> replies = new ArrayDeque<>();

  Outbox(EventLoop loop) {
    this.loop = loop;
  }

  void add(Reply reply) {
    replies.add(reply);
    if (replies.size() == 1) {
      loop.execute(this::handOut);
    }
  }

  private void handOut() {

    for (int i = 0; i < SLICE && !replies.isEmpty(); i++) {
      Reply reply = replies.remove();
      reply.operation.complete(reply.value);
    }
    if (!replies.isEmpty()) {
      loop.execute(this::handOut);
    }
  }
}
