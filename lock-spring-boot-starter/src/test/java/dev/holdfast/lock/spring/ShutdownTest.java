package dev.holdfast.lock.spring;

import static dev.holdfast.lock.spring.TestApp.LONG;
import static dev.holdfast.lock.spring.TestApp.eventually;
import static dev.holdfast.lock.spring.TestApp.inThread;
import static dev.holdfast.lock.spring.TestApp.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.LockLostException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.annotation.Autowired;

class ShutdownTest {
  final CompletableFuture<Void> finish = new CompletableFuture<>();

  static class Work {
    @DistributedLock("a")
    void run(Runnable body) {
      body.run();
    }
  }

  /** Returns a call that is in its body, and stays there until {@link #finish}. */
  CompletableFuture<Void> runningCall(TestApp app) {
    CompletableFuture<Void> inside = new CompletableFuture<>();
    CompletableFuture<Void> call =
        inThread(
            () ->
                app.bean(Work.class)
                    .run(
                        () -> {
                          inside.complete(null);
                          finish.join();
                        }));
    assertThat(inside).succeedsWithin(LONG);
    return call;
  }

  @Test
  void waitsForHoldersBeyondTheFactorysTimeout() {
    try (TestApp app = TestApp.with(List.of("lock.timeout=20ms"), Work.class)) {
      CallsInFlight calls = app.bean(CallsInFlight.class);
      CompletableFuture<Void> call = runningCall(app);
      CompletableFuture<Void> closing = inThread(app.context::close);
      eventually(() -> !calls.isRunning());
      pause(300);
      assertThat(closing).isNotDone();
      finish.complete(null);
      assertThat(call).succeedsWithin(LONG);
      assertThat(closing).succeedsWithin(LONG);
      assertThat(app.held()).isEmpty();
    }
  }

  @Test
  void givesUpOnAHungHolder() {
    List<String> hasty =
        List.of("lock.timeout=20ms", "spring.lifecycle.timeout-per-shutdown-phase=50ms");
    try (TestApp app = TestApp.with(hasty, Work.class)) {
      CompletableFuture<Void> call = runningCall(app);
      app.context.close();
      finish.complete(null);
      assertThatThrownBy(call::join).hasCauseInstanceOf(LockLostException.class);
    }
  }

  static class LastWords implements DisposableBean {
    @Autowired Work work;
    boolean spoken;

    @Override
    public void destroy() {
      work.run(() -> spoken = true);
    }
  }

  @Test
  void aBeanCanStillLockWhileItIsDestroyed() {
    TestApp app = TestApp.of(LastWords.class, Work.class);
    LastWords bean = app.bean(LastWords.class);
    app.close();
    assertThat(bean.spoken).isTrue();
  }
}
