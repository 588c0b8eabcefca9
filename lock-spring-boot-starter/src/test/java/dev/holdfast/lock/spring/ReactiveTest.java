package dev.holdfast.lock.spring;

import static dev.holdfast.lock.spring.TestApp.LONG;
import static dev.holdfast.lock.spring.TestApp.eventually;
import static dev.holdfast.lock.spring.TestApp.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.LockTimeoutException;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.r2dbc.connection.R2dbcTransactionManager;
import org.springframework.r2dbc.core.DatabaseClient;
import org.springframework.transaction.ReactiveTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class ReactiveTest {
  @AutoClose final TestApp app = TestApp.of(Database.class, Work.class);
  final Work work = app.bean(Work.class);
  final TransactionalOperator caller =
      TransactionalOperator.create(app.bean(ReactiveTransactionManager.class));

  @EnableTransactionManagement
  static class Database {
    @Bean
    ConnectionFactory connections() {
      ConnectionFactory connections =
          ConnectionFactories.get("r2dbc:h2:mem:///" + UUID.randomUUID() + "?DB_CLOSE_DELAY=-1");
      DatabaseClient.create(connections)
          .sql("create table stock as select 100 as items")
          .then()
          .block();
      return connections;
    }

    @Bean
    ReactiveTransactionManager transactionManager(ConnectionFactory connections) {
      return new R2dbcTransactionManager(connections);
    }
  }

  static class Work {
    private final DatabaseClient database;

    Work(ConnectionFactory connections) {
      database = DatabaseClient.create(connections);
    }

    Mono<Integer> items() {
      return database.sql("select items from stock").map(row -> row.get(0, Integer.class)).one();
    }

    @DistributedLock(key = "a", waitTime = 60)
    @Transactional
    Mono<Void> deduct() {
      return items()
          .flatMap(items -> database.sql("update stock set items = " + (items - 1)).then());
    }

    @DistributedLock("a")
    @Transactional
    Mono<Lease> deductThen(Consumer<Lease> then) {
      return deduct().thenReturn(CurrentLease.get()).doOnNext(then);
    }

    @DistributedLock("a")
    @Transactional
    Mono<Void> deductWithSlowCommit(Mono<Void> delay) {
      TransactionSynchronization slow =
          new TransactionSynchronization() {
            @Override
            public Mono<Void> beforeCompletion() {
              return delay;
            }
          };
      return TransactionSynchronizationManager.forCurrentTransaction()
          .doOnNext(manager -> manager.registerSynchronization(slow))
          .then(deduct());
    }

    @DistributedLock(key = "#name", waitTime = 20)
    <T> Mono<T> mono(String name, Supplier<Mono<T>> body) {
      return body.get();
    }

    @DistributedLock("a")
    <T> Flux<T> flux(Flux<T> values) {
      return values;
    }

    @DistributedLock(key = "a", onBusy = OnBusy.SKIP)
    Mono<String> maybe(Mono<String> value) {
      return value;
    }

    @DistributedLock(key = "a", fallback = "cached")
    Flux<String> fresh() {
      return Flux.just("fresh");
    }

    Flux<String> cached() {
      return Flux.just("cached");
    }
  }

  @Test
  void eachSubscriptionTakesTheLockAndOnlyThenRunsTheBody() {
    AtomicInteger bodies = new AtomicInteger();
    Mono<Long> token =
        work.mono(
            "a",
            () -> {
              bodies.incrementAndGet();
              assertThat(app.held()).containsExactly("a");
              return Mono.deferContextual(
                  context -> Mono.just(context.get(Lease.class).fencingToken()));
            });
    assertThat(bodies).hasValue(0);
    assertThat(app.held()).isEmpty();
    assertThat(token.repeat(2).collectList().block(LONG))
        .hasSize(3)
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(token.map(value -> app.held()).block(LONG)).isEmpty();
  }

  @Test
  void theWorkNeverOverlaps() {
    AtomicInteger inside = new AtomicInteger();
    Mono<Integer> visit =
        work.mono(
            "a",
            () -> {
              inside.incrementAndGet();
              return Mono.delay(Duration.ofMillis(1)).map(tick -> inside.getAndDecrement());
            });
    assertThat(Flux.range(0, 50).flatMap(i -> visit).collectList().block(LONG))
        .hasSize(50)
        .containsOnly(1);
  }

  @Test
  void aFluxHoldsUntilItEndsOrIsCancelled() {
    Flux<List<String>> held =
        work.flux(Flux.interval(Duration.ofMillis(5)).take(3).map(tick -> app.held()));
    assertThat(held.collectList().block(LONG)).hasSize(3).containsOnly(List.of("a"));
    assertThat(app.held()).isEmpty();
    assertThat(work.flux(Flux.range(0, Integer.MAX_VALUE)).take(2, false).collectList().block(LONG))
        .containsExactly(0, 1);
    app.awaitHeld();
    Disposable subscription = work.flux(Flux.never()).subscribe();
    app.awaitHeld("a");
    subscription.dispose();
    app.awaitHeld();
  }

  @Test
  void aCancellationWaitsForABodyThatIsRunning() throws Exception {
    Lease taken = app.occupy("a");
    CompletableFuture<Void> started = new CompletableFuture<>();
    CompletableFuture<String> finish = new CompletableFuture<>();
    Disposable subscription =
        work.mono(
                "a",
                () -> {
                  started.complete(null);
                  return Mono.just(finish.join());
                })
            .subscribe();
    taken.close();
    started.get();
    subscription.dispose();
    pause(50);
    assertThat(app.held()).containsExactly("a");
    finish.complete("done");
    app.awaitHeld();
  }

  @Test
  void cancellationsThatRaceTheGrantLeaveNothingHeld() {
    for (int i = 0; i < 300; i++) {
      Lease taken = app.occupy("a");
      Disposable subscription = work.mono("a", Mono::never).subscribe();
      taken.close();
      LockSupport.parkNanos(i * 500L);
      subscription.dispose();
    }
    app.awaitHeld();
    eventually(() -> app.bean(CallsInFlight.class).count() == 0);
  }

  @Test
  void failuresArriveAsSignalsAndRelease() {
    RuntimeException thrown = new IllegalStateException();
    assertThatThrownBy(work.mono("a", () -> Mono.error(thrown))::block).isSameAs(thrown);
    assertThatThrownBy(
            work.mono(
                    "a",
                    () -> {
                      throw thrown;
                    })
                ::block)
        .isSameAs(thrown);
    assertThatThrownBy(work.mono(null, Mono::empty)::block)
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(work.maybe(Mono.error(new LockTimeoutException("nested", null)))::block)
        .hasMessage("nested");
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aBusyCallFailsSkipsOrFallsBack() {
    Lease taken = app.occupy("a");
    assertThatThrownBy(work.flux(Flux.just(1))::blockLast).isInstanceOf(LockTimeoutException.class);
    assertThat(work.maybe(Mono.just("ran")).block(LONG)).isNull();
    assertThat(work.fresh().blockLast(LONG)).isEqualTo("cached");
    taken.close();
    assertThat(work.fresh().blockLast(LONG)).isEqualTo("fresh");
  }

  @Test
  void aLossStopsTheWork() {
    AtomicBoolean started = new AtomicBoolean();
    AtomicBoolean stopped = new AtomicBoolean();
    Flux<Object> endless =
        Flux.never().doOnRequest(count -> started.set(true)).doOnCancel(() -> stopped.set(true));
    CompletableFuture<Void> result = work.flux(endless).then().toFuture();
    eventually(started::get);
    app.revoke("a");
    assertThat(result)
        .failsWithin(LONG)
        .withThrowableThat()
        .withCauseInstanceOf(LockLostException.class);
    eventually(stopped::get);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void racingDeductionsAreAllKept(boolean inCallers) {
    Mono<Void> deduction =
        inCallers
            ? caller.transactional(work.deduct().then(Mono.delay(Duration.ofMillis(1))).then())
            : work.deduct();
    Flux.range(0, 100).flatMap(i -> deduction).blockLast(LONG);
    assertThat(work.items().block(LONG)).isZero();
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aLossVetoesTheMethodsOwnTransaction() {
    assertThatThrownBy(work.deductThen(lease -> app.revoke("a", lease))::block)
        .isInstanceOf(LockLostException.class);
    pause(50);
    assertThat(work.items().block(LONG)).isEqualTo(100);
  }

  @Test
  void aLossAfterTheMethodEndedVetoesTheCallersTransaction() {
    assertThatThrownBy(
            caller.transactional(
                    work.deductThen(lease -> {}).doOnNext(lease -> app.revoke("a", lease)))
                ::block)
        .isInstanceOf(LockLostException.class);
    assertThat(work.items().block(LONG)).isEqualTo(100);
  }

  @Test
  void aCancellationDuringTheCommitKeepsTheLockUntilItEnds() throws Exception {
    CompletableFuture<Void> committing = new CompletableFuture<>();
    CompletableFuture<Void> commit = new CompletableFuture<>();
    Disposable subscription =
        work.deductWithSlowCommit(
                Mono.fromFuture(
                    () -> {
                      committing.complete(null);
                      return commit;
                    },
                    true))
            .subscribe();
    committing.get(20, TimeUnit.SECONDS);
    subscription.dispose();
    pause(50);
    assertThat(app.held()).containsExactly("a");
    commit.complete(null);
    app.awaitHeld();
    assertThat(work.items().block(LONG)).isEqualTo(99);
  }

  @Test
  void aCallerAboveReadCommittedIsRefused() {
    DefaultTransactionDefinition strict = new DefaultTransactionDefinition();
    strict.setIsolationLevel(TransactionDefinition.ISOLATION_SERIALIZABLE);
    Mono<Void> deduction =
        TransactionalOperator.create(app.bean(ReactiveTransactionManager.class), strict)
            .transactional(work.deduct());
    assertThatThrownBy(deduction::block).hasMessageContaining("READ COMMITTED");
  }
}
