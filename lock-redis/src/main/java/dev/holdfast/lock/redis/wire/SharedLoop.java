package dev.holdfast.lock.redis.wire;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.core.spi.Pump;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.channel.nio.AbstractNioChannel;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * An event loop that waiting callers can run in place of its own thread. Whoever has the turn is
 * "on the loop", so what is confined to the loop still sees one thread at a time.
 *
 * <p>The loop's own thread lends the turn when it sees callers pumping, and naps. It takes the turn
 * back when work is left with no caller to do it, and in any case after a nap in which nobody
 * pumped. So nothing waits for more than two naps, and a lone caller that comes straight back finds
 * the turn still free.
 */
final class SharedLoop extends SingleThreadIoEventLoop implements Pump {
  /** Waking each millisecond would take 2% of a lone cycle. */
  private static final long NAP = MILLISECONDS.toNanos(4);

  private static final long LONGEST_STROKE = MILLISECONDS.toNanos(1);

  /** After this many reads of one socket, the selector gets to look at all. */
  private static final int MOST_DIRECT_READS = 31;

  private static final long BRIEF_WAIT = MICROSECONDS.toNanos(100);
  private static final int BRIEF_WAITS_IN_A_ROW = 8;

  /** A wait of no time. Refusing to block would leave the selector's wake-up set for good. */
  private static final IoHandlerContext AT_ONCE =
      new IoHandlerContext() {
        @Override
        public boolean canBlock() {
          return true;
        }

        @Override
        public long delayNanos(long now) {
          return 0;
        }

        @Override
        public long deadlineNanos() {
          return 0;
        }
      };

  private final ReentrantLock turn = new ReentrantLock();
  private final AtomicInteger callers = new AtomicInteger();
  private final AtomicInteger expected = new AtomicInteger();
  private volatile @Nullable Thread own;
  private volatile boolean lent;
  private volatile boolean isPolling;
  private volatile boolean pumped;

  // Confined to the loop.
  private @Nullable Channel awaited;
  private int directReads;
  private long briefWaits;

  SharedLoop(IoEventLoopGroup parent, Executor threads, IoHandlerFactory io) {
    super(parent, threads, io);
  }

  /** Counts replies and messages that are expected, which must not be left to wait for a nap. */
  static void expect(EventLoop loop, int change) {
    if (loop instanceof SharedLoop shared) {
      shared.expected.addAndGet(change);
      // Until the next call is sent, it is not known where the rest will arrive.
      shared.awaited = null;
    }
  }

  /** Notes the channel of the call that has just been counted. */
  static void onSend(Channel channel) {
    if (channel.eventLoop() instanceof SharedLoop shared) {
      shared.awaited = channel;
    }
  }

  @Override
  @SuppressWarnings("ReferenceEquality")
  public boolean inEventLoop(Thread thread) {
    return super.inEventLoop(thread)
        || (thread == Thread.currentThread() && turn.isHeldByCurrentThread());
  }

  @Override
  public void execute(Runnable task) {
    lazyExecute(task);
    if (lent) {
      if (callers.get() == 0) {
        recall();
      }
    } else if (!isPolling) {
      wakeup(inEventLoop());
    }
  }

  /** The turn is kept in the end, so that nobody runs a loop that has shut down. */
  @Override
  @SuppressWarnings("LockNotBeforeTry")
  protected void run() {
    own = Thread.currentThread();
    turn.lock();
    super.run();
  }

  @Override
  protected int runIo() {
    if (!pumped || callers.get() == 0) {
      return awaitWork();
    }
    lend();
    return ioHandler().run(AT_ONCE);
  }

  /**
   * Waking this thread takes as long as a nearby server does, so it polls while work keeps coming
   * that soon. It does not yield, since on a busy host that would hold up every caller.
   */
  private int awaitWork() {
    long start = System.nanoTime();
    int events = 0;
    isPolling = briefWaits >= BRIEF_WAITS_IN_A_ROW;
    while (isPolling) {
      events = ioHandler().run(AT_ONCE);
      isPolling = events == 0 && !hasTasks() && System.nanoTime() - start < BRIEF_WAIT;
    }
    events = events > 0 ? events : super.runIo();
    briefWaits = System.nanoTime() - start < BRIEF_WAIT ? briefWaits + 1 : 0;
    return events;
  }

  @SuppressWarnings("LockNotBeforeTry")
  private void lend() {
    briefWaits = 0;
    lent = true;
    turn.unlock();
    // The last caller may have left too early to see that it had to recall this thread.
    if (callers.get() > 0) {
      while (lent && pumped && !isShuttingDown()) {
        pumped = false;
        LockSupport.parkNanos(NAP);
      }
    }
    lent = false;
    turn.lock();
  }

  private void recall() {
    lent = false;
    LockSupport.unpark(own);
  }

  @Override
  public void join() {
    callers.incrementAndGet();
  }

  @Override
  public void stroke() {
    if (!pumped) {
      pumped = true;
    }
    if (lent && !turn.isLocked() && turn.tryLock()) {
      try {
        if (!hasTasks()) {
          poll();
        }
        runAllTasks(LONGEST_STROKE);
      } finally {
        turn.unlock();
      }
    }
  }

  /** Where one caller waits for one reply, asking the selector first would only delay the read. */
  private void poll() {
    Channel only = callers.get() == 1 && expected.get() == 1 ? awaited : null;
    if (only != null && only.isActive() && directReads++ < MOST_DIRECT_READS) {
      ((AbstractNioChannel.NioUnsafe) only.unsafe()).read();
    } else {
      directReads = 0;
      ioHandler().run(AT_ONCE);
    }
  }

  @Override
  public void leave() {
    if (callers.decrementAndGet() == 0 && lent && (expected.get() > 0 || pendingTasks() > 0)) {
      recall();
    }
  }
}
