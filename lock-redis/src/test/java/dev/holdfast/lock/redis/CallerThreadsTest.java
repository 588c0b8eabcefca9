package dev.holdfast.lock.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.RedisServer;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Waiting callers do the factory's I/O, so what befalls their threads must not harm it. */
class CallerThreadsTest extends Fixture {
  @AutoClose private static final RedisServer server = RedisServer.start();

  @Test
  void interruptsAtAnyMomentAreKeptAndFailNothing() throws Exception {
    Lock lock = open(server.url()).get("n");
    AtomicInteger noticed = new AtomicInteger();
    FutureTask<Object> cycles =
        new FutureTask<>(
            () -> {
              while (noticed.get() < 300) {
                cycle(lock);
                noticed.addAndGet(Thread.interrupted() ? 1 : 0);
              }
              return "done";
            });
    Thread caller = new Thread(cycles);
    caller.start();
    for (int sent = 0; !cycles.isDone(); ) {
      if (noticed.get() == sent) {
        sent++;
        caller.interrupt();
      }
      LockSupport.parkNanos(100_000);
    }
    assertThat(cycles.get()).isEqualTo("done");
  }

  @Test
  void aCallerWithAFullStackLeavesTheFactoryWhole() throws Exception {
    LockFactory locks = open(server.url());
    for (int warmUp = 0; warmUp < 200; warmUp++) {
      cycle(locks.get("n"));
    }
    cycleAtTheDeepestThatFits(locks.get("n"));

    assertThat(nextToken(locks.get("n"))).isPositive();
    assertThat(locks.holders()).isEmpty();
  }

  @SuppressWarnings("InfiniteRecursion")
  private static void cycleAtTheDeepestThatFits(Lock lock) {
    try {
      cycleAtTheDeepestThatFits(lock);
    } catch (StackOverflowError tooDeep) {
      cycle(lock);
    }
  }

  private static void cycle(Lock lock) {
    assertThat(lock.tryLock()).isTrue();
    lock.unlock();
  }
}
