package dev.holdfast.lock.redis.wire;

import static java.util.Objects.requireNonNull;

import io.netty.channel.EventLoop;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks on the event loop, which stays awake for a moment after a lone reply if callers have
 * lately been coming straight back. Waking it costs about as much as a round trip on loopback, and
 * Netty pays for that even where the loop is awake, so a task that comes in time is handed across.
 */
final class Linger implements Executor {
  private static final long LONGEST = 20_000;
  private static final Runnable AWAITED = () -> {};

  private final EventLoop loop;
  private final AtomicReference<@Nullable Runnable> next = new AtomicReference<>();
  private volatile boolean expecting;
  private volatile long repliedAt;
  private volatile boolean callerIsPrompt;

  Linger(EventLoop loop) {
    this.loop = loop;
  }

  /** Any thread may call this. */
  @Override
  public void execute(Runnable task) {
    if (expecting) {
      expecting = false;
      callerIsPrompt = System.nanoTime() - repliedAt < 2 * LONGEST;
    }
    if (!next.compareAndSet(AWAITED, task)) {
      loop.execute(task);
    }
  }

  /** Gives a caller its reply, and runs its next task if that comes at once. On the loop only. */
  void after(Runnable reply) {
    repliedAt = System.nanoTime();
    expecting = true;
    next.set(AWAITED);
    try {
      reply.run();
      while (callerIsPrompt
          && AWAITED.equals(next.get())
          && System.nanoTime() - repliedAt < LONGEST) {
        Thread.onSpinWait();
      }
    } finally {
      requireNonNull(next.getAndSet(null)).run();
    }
  }
}
