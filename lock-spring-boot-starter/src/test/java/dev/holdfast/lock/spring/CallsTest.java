package dev.holdfast.lock.spring;

import static dev.holdfast.lock.spring.TestApp.eventually;
import static dev.holdfast.lock.spring.TestApp.inThread;
import static dev.holdfast.lock.spring.TestApp.race;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.LockTimeoutException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.context.ApplicationContext;
import org.springframework.integration.support.locks.LockRegistry;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

class CallsTest {
  @AutoClose final TestApp app = TestApp.with(List.of("short=150ms"), Work.class, Guarded.class);
  final Work work = app.bean(Work.class);

  interface Body {
    void run() throws Throwable;
  }

  static class Work {
    @DistributedLock("#name")
    void now(String name, Body body) throws Throwable {
      body.run();
    }

    @DistributedLock(key = "#name", waitTime = 20)
    void patient(String name, Runnable body) {
      body.run();
    }

    @DistributedLock(key = "a", waitTime = 20)
    void interruptible() throws InterruptedException {}

    @DistributedLock(key = "a", waitTimeString = "${short}", leaseTime = 1)
    void brief(Runnable body) {
      body.run();
    }

    @DistributedLock(
        keys = {"#from", "#to"},
        waitTime = 20)
    void transfer(int from, int to, int[] balances) {
      int before = balances[from];
      LockSupport.parkNanos(1_000);
      balances[from] = before - 1;
      balances[to]++;
    }

    @DistributedLock(keys = "#names", mode = LockMode.READ)
    void read(List<String> names, Runnable body) {
      body.run();
    }

    @DistributedLock(key = "a", mode = LockMode.WRITE)
    void write() {}

    @DistributedLock(key = "a", mode = LockMode.FAIR, waitTime = 20)
    void fair(Runnable body) {
      body.run();
    }

    @DistributedLock(key = "a", onBusy = OnBusy.SKIP)
    void skip(Runnable body) {
      body.run();
    }

    @DistributedLock(key = "a", onBusy = OnBusy.SKIP)
    Optional<String> maybe() {
      return Optional.of("ran");
    }

    @DistributedLock(key = "a", fallback = "explain")
    String explained(int id) {
      return "ran";
    }

    String explain(int id, LockTimeoutException busy) {
      return id + " " + busy.getClass().getSimpleName();
    }

    @DistributedLock(key = "a", onBusy = OnBusy.FALLBACK, fallback = "refuse")
    String refused(int id) throws IOException {
      return "ran";
    }

    String refuse(LockTimeoutException busy) throws IOException {
      throw new IOException("later", busy);
    }
  }

  @DistributedLock(key = "#id", fallback = "busy")
  static class Guarded {
    String run(String id) {
      return "ran";
    }

    String busy() {
      return "busy";
    }
  }

  @Test
  void runsOnTheBootLineThatTheBuildAskedFor() {
    String expected = System.getProperty("expected.boot", SpringBootVersion.getVersion());
    assertThat(SpringApplication.class.getPackage().getImplementationVersion()).isEqualTo(expected);
    assertThat(Endpoint.class.getPackage().getImplementationVersion()).isEqualTo(expected);
    String framework = expected.startsWith("3.") ? "6." : "7.";
    assertThat(
            Stream.of(
                ApplicationContext.class,
                Transactional.class,
                JdbcTemplate.class,
                LockRegistry.class))
        .allSatisfy(
            type -> assertThat(type.getPackage().getImplementationVersion()).startsWith(framework));
  }

  @Test
  void theSameKeyIsRefusedAndOthersRun() throws Throwable {
    AtomicInteger runs = new AtomicInteger();
    Lease taken = app.occupy("a");
    assertThatThrownBy(() -> work.now("a", runs::incrementAndGet))
        .isInstanceOf(LockTimeoutException.class);
    assertThat(runs).hasValue(0);
    work.now("b", runs::incrementAndGet);
    taken.close();
    work.now("a", runs::incrementAndGet);
    assertThat(runs).hasValue(2);
  }

  @Test
  void whatTheBodyThrowsPassesUnchanged() {
    for (Throwable thrown :
        List.of(
            new IOException(),
            new IllegalStateException(),
            new AssertionError(),
            new Throwable(),
            new InterruptedException(),
            new CompletionException(new IOException()))) {
      assertThatThrownBy(
              () ->
                  work.now(
                      "a",
                      () -> {
                        throw thrown;
                      }))
          .isSameAs(thrown);
      assertThat(app.held()).isEmpty();
    }
    assertThat(Thread.interrupted()).isFalse();
  }

  @Test
  void aNestedCallSharesTheHoldAndTheLeaseIsReachable() throws Throwable {
    long[] tokens = new long[2];
    work.now(
        "a",
        () -> {
          Lease outer = CurrentLease.get();
          tokens[0] = outer.fencingToken();
          work.now("a", () -> assertThat(CurrentLease.get().fencingToken()).isEqualTo(tokens[0]));
          work.now("b", () -> assertThat(CurrentLease.get()).isNotSameAs(outer));
          assertThat(CurrentLease.get()).isSameAs(outer);
          assertThat(app.held()).containsExactly("a");
        });
    work.now("a", () -> tokens[1] = CurrentLease.get().fencingToken());
    assertThat(tokens[1]).isGreaterThan(tokens[0]);
    assertThatThrownBy(CurrentLease::get).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void aLateReleaseTellsTheCallerAndSparesTheNextHolder() {
    AtomicReference<Lease> next = new AtomicReference<>();
    assertThatThrownBy(() -> work.brief(() -> next.set(app.occupy("a"))))
        .isInstanceOf(LockLostException.class);
    assertThat(app.held()).containsExactly("a");
    next.get().close();
  }

  @Test
  void aWaitEndsAtItsTime() {
    Lease taken = app.occupy("a");
    long start = System.nanoTime();
    assertThatThrownBy(() -> work.brief(() -> {})).isInstanceOf(LockTimeoutException.class);
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofMillis(150));
    taken.close();
  }

  @Test
  void anInterruptedWaitKeepsTheInterrupt() {
    Lease taken = app.occupy("a");
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> work.patient("a", () -> {}))
        .isInstanceOf(LockException.class)
        .hasCauseInstanceOf(InterruptedException.class);
    assertThat(Thread.currentThread().isInterrupted()).isTrue();
    assertThatThrownBy(work::interruptible).isInstanceOf(InterruptedException.class);
    taken.close();
  }

  @Test
  void opposingTransfersKeepTheTotal() {
    int[] balances = {0, 0};
    race(
        8,
        thread ->
            IntStream.range(0, 100)
                .forEach(i -> work.transfer(thread % 2, 1 - thread % 2, balances)));
    assertThat(balances).containsExactly(0, 0);
  }

  @Test
  void readersShareAndKeepWritersOut() {
    work.read(
        List.of("a", "b"),
        () ->
            inThread(
                    () -> {
                      work.read(
                          List.of("a"),
                          () -> assertThat(app.held()).containsExactly("a", "a", "b"));
                      assertThatThrownBy(work::write).isInstanceOf(LockTimeoutException.class);
                    })
                .join());
    work.write();
  }

  @Test
  void fairCallsEnterInOrder() {
    Lease taken = app.occupy("a");
    List<Integer> order = new CopyOnWriteArrayList<>();
    for (int i = 0; i < 5; i++) {
      int place = i;
      Thread caller = new Thread(() -> work.fair(() -> order.add(place)));
      caller.start();
      eventually(
          () ->
              caller.getState() == Thread.State.TIMED_WAITING
                  || caller.getState() == Thread.State.WAITING);
    }
    taken.close();
    eventually(() -> order.size() == 5);
    assertThat(order).containsExactly(0, 1, 2, 3, 4);
  }

  @Test
  void aBusyCallSkipsOrFallsBack() {
    Lease taken = app.occupy("a");
    work.skip(
        () -> {
          throw new AssertionError("ran without the lock");
        });
    assertThat(work.maybe()).isEmpty();
    assertThat(work.explained(7)).isEqualTo("7 LockTimeoutException");
    assertThatThrownBy(() -> work.refused(7))
        .isInstanceOf(IOException.class)
        .hasCauseInstanceOf(LockTimeoutException.class);
    assertThat(app.bean(Guarded.class).run("a")).isEqualTo("busy");
    taken.close();
    assertThat(work.maybe()).contains("ran");
    assertThat(work.explained(7)).isEqualTo("ran");
  }

  @Test
  void aTimeoutInsideTheBodyIsNotTakenForBusy() {
    Lease taken = app.occupy("b");
    assertThatThrownBy(() -> work.skip(() -> work.read(List.of("b"), () -> {})))
        .isInstanceOf(LockTimeoutException.class);
    taken.close();
  }
}
