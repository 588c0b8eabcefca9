package dev.holdfast.lock.redis.wire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.spi.LockUrl;
import dev.holdfast.lock.testkit.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.redisson.client.RedisClient;
import org.redisson.client.protocol.RedisCommand;
import org.redisson.client.protocol.convertor.Convertor;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SharedLoopTest {
  private static final RedisCommand<Object> ECHO = new RedisCommand<>("ECHO");

  @AutoClose private static final RedisServer server = RedisServer.start();

  @AutoClose private final Transport transport = Transport.shared();
  private final SharedLoop loop = (SharedLoop) transport.group().next();

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private int unguardedCount;

  @Test
  void oneThreadAtATimeRunsEachTaskOnce() throws Exception {
    Callable<Object> caller =
        () -> {
          for (int i = 0; i < 2_000; i++) {
            Supplier<Future<?>> count = () -> loop.submit(this::countSlowly);
            // Some calls are left to others, as those of timers and asynchronous callers are.
            if (i % 7 == 0) {
              count.get().get();
            } else {
              pumpUntilDone(count);
            }
          }
          return "done";
        };

    for (Future<Object> each : threads.invokeAll(List.of(caller, caller, caller, caller))) {
      each.get();
    }

    assertThat(loop.submit(() -> unguardedCount).get()).isEqualTo(8_000);
  }

  private void countSlowly() {
    int before = unguardedCount;
    for (int i = 0; i < 50; i++) {
      Thread.onSpinWait();
    }
    unguardedCount = before + 1;
  }

  @Test
  void aCallerIsOnTheLoopOnlyDuringItsStroke() throws Exception {
    boolean duringStroke = onCaller(loop::inEventLoop);
    assertThat(duringStroke).isTrue();
    assertThat(loop.inEventLoop()).isFalse();
  }

  @Test
  void alarmsRingAfterTheLastCallerHasLeft() throws Exception {
    assertThat(onCaller(() -> loop.schedule(() -> "rung", 20, MILLISECONDS)).get())
        .isEqualTo("rung");
  }

  /** Each pause is about as long as the loop polls, so that tasks arrive just as it gives up. */
  @Test
  void noTaskIsMissedWhileTheLoopGoesFromPollingToSleep() throws Exception {
    Random random = new Random(1);
    for (int i = 1; i <= 20_000; i++) {
      long end = System.nanoTime() + (i % 10 == 0 ? random.nextInt(80_000, 120_000) : 0);
      while (System.nanoTime() - end < 0) {
        Thread.onSpinWait();
      }
      assertThat(loop.submit(() -> ++unguardedCount).get(30, SECONDS)).isEqualTo(i);
    }
  }

  @Test
  void aCallerThatStallsHoldsNobodyUp() throws Exception {
    loop.join();
    onCaller(() -> "lent");
    assertThat(loop.submit(() -> "run").get()).isEqualTo("run");
  }

  @Test
  void itShutsDownUnderACallerThatKeepsPumping() throws Exception {
    onCaller(() -> "lent");
    pumpUntilDone(() -> loop.shutdownGracefully(0, 1, SECONDS));
    loop.stroke();
    assertThat(loop.isTerminated()).isTrue();
  }

  @Test
  void anInterruptedCallerWritesAndStaysInterrupted() throws Exception {
    Connection connection = connect();
    CompletableFuture<Object> reply =
        onCaller(
            () -> {
              Thread.currentThread().interrupt();
              return connection.call(ECHO, "sent");
            });
    pumpUntilDone(() -> reply);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(reply.get()).isEqualTo("sent");
  }

  @Test
  void anErrorHalfwayThroughAReplyClosesTheConnection() throws Exception {
    RedisCommand<Object> overflowing =
        new RedisCommand<>(
            "ECHO",
            (Convertor<Object>)
                reply -> {
                  throw new StackOverflowError("as if the caller's stack were full");
                });
    Connection connection = connect();
    CompletableFuture<Object> next =
        onCaller(
            () -> {
              var unused = connection.call(overflowing, "first");
              return connection.call(ECHO, "second");
            });
    assertThatThrownBy(next::get).hasCauseInstanceOf(IOException.class);
  }

  private Connection connect() throws Exception {
    Duration timeout = Duration.ofSeconds(30);
    SingleServer single =
        transport.server(
            LockUrl.parse(server.url() + "?timeout=30s"), server.address(), false, () -> {});
    return Connection.dial(single.server(), loop, timeout, RedisClient::connectAsync)
        .thenApply(dialled -> new Connection(dialled, timeout))
        .get();
  }

  /** Offers the task until it is this thread that takes it up. */
  private <T> T onCaller(Supplier<T> task) {
    Thread caller = Thread.currentThread();
    CompletableFuture<T> result = new CompletableFuture<>();
    while (!result.isDone()) {
      pumpUntilDone(
          () ->
              loop.submit(
                  () -> caller.equals(Thread.currentThread()) && result.complete(task.get())));
    }
    return result.getNow(null);
  }

  @SuppressWarnings("ThreadPriorityCheck")
  private void pumpUntilDone(Supplier<Future<?>> call) {
    loop.join();
    Future<?> future = call.get();
    // A timeout's interrupt would not end this loop, which must leave interrupts alone.
    long deadline = System.nanoTime() + SECONDS.toNanos(50);
    while (!future.isDone()) {
      assertThat(deadline - System.nanoTime()).isPositive();
      loop.stroke();
      Thread.yield();
    }
    loop.leave();
  }
}
