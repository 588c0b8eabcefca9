package dev.holdfast.lock.spring;

import static dev.holdfast.lock.spring.TestApp.LONG;
import static dev.holdfast.lock.spring.TestApp.outlive;
import static dev.holdfast.lock.spring.TestApp.pause;
import static dev.holdfast.lock.spring.TestApp.race;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockLostException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class TransactionsTest {
  @AutoClose final TestApp app = TestApp.of(Database.class, Enabled.class, Stock.class);
  final Stock stock = app.bean(Stock.class);
  final TransactionTemplate caller =
      new TransactionTemplate(app.bean(PlatformTransactionManager.class));

  @EnableTransactionManagement
  static class Enabled {}

  @EnableTransactionManagement(order = 0)
  static class EnabledEarly {}

  static class Database {
    @Bean
    DataSource dataSource(@Value("${session:}") String session) {
      DataSource source =
          new DriverManagerDataSource(
              "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1" + session);
      new JdbcTemplate(source).execute("create table stock as select 100 as items");
      return source;
    }

    @Bean
    PlatformTransactionManager transactionManager(DataSource source) {
      return new DataSourceTransactionManager(source) {
        @Override
        protected void doCommit(
            org.springframework.transaction.support.DefaultTransactionStatus status) {
          pause(1);
          super.doCommit(status);
        }
      };
    }
  }

  static class Stock {
    private final JdbcTemplate jdbc;

    Stock(DataSource source) {
      jdbc = new JdbcTemplate(source);
    }

    int items() {
      return jdbc.queryForObject("select items from stock", Integer.class);
    }

    void unlocked() {
      jdbc.update("update stock set items = ?", items() - 1);
    }

    @DistributedLock(key = "stock", waitTime = 60)
    @Transactional
    void deduct() {
      unlocked();
    }

    @DistributedLock(key = "stock", waitTime = 60)
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    void deductApart() {
      unlocked();
    }

    @DistributedLock(key = "stock", waitTime = 60)
    CompletableFuture<Void> deductLater(CompletableFuture<Void> rest) {
      unlocked();
      return rest;
    }

    @DistributedLock(key = "stock", allowStaleSnapshot = true)
    void deductKnowingly() {
      unlocked();
    }

    @DistributedLock("stock")
    void under(Runnable work) {
      work.run();
    }

    @DistributedLock("another")
    void underAnother(Runnable work) {
      work.run();
    }

    @DistributedLock(key = "stock", leaseTimeString = "300ms")
    void briefly(Runnable work) {
      work.run();
    }

    @DistributedLock(key = "stock", leaseTimeString = "300ms")
    @Transactional
    Lease deductBriefly(Consumer<Lease> then) {
      unlocked();
      then.accept(CurrentLease.get());
      return CurrentLease.get();
    }

    @DistributedLock(key = "stock", leaseTimeString = "300ms")
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    void deductApartTooSlowly() {
      unlocked();
      outlive(CurrentLease.get());
    }
  }

  void inCaller(Runnable work) {
    caller.executeWithoutResult(status -> work.run());
  }

  static void beforeCommit(Runnable work) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            work.run();
          }
        });
  }

  void assertVetoed(Runnable work) {
    assertThatThrownBy(work::run).isInstanceOf(LockLostException.class);
    assertThat(stock.items()).isEqualTo(100);
    app.awaitHeld();
    stock.deduct();
    assertThat(stock.items()).isEqualTo(99);
  }

  @ParameterizedTest
  @ValueSource(strings = {"own", "caller's", "new", "future"})
  void aHundredRacingDeductionsTakeExactlyAHundred(String transaction) {
    race(
        100,
        thread -> {
          switch (transaction) {
            case "own" -> stock.deduct();
            case "caller's" -> inCaller(stock::deduct);
            case "new" -> inCaller(stock::deductApart);
            default ->
                inCaller(() -> stock.deductLater(CompletableFuture.completedFuture(null)).join());
          }
        });
    assertThat(stock.items()).isZero();
    assertThat(app.held()).isEmpty();
  }

  @Test
  void theReleaseWaitsForTheCallersCommitOrRollback() {
    inCaller(
        () -> {
          stock.deduct();
          stock.deduct();
          assertThat(app.held()).containsExactly("stock");
        });
    assertThat(app.held()).isEmpty();
    caller.executeWithoutResult(
        status -> {
          assertThatThrownBy(
                  () ->
                      stock.under(
                          () -> {
                            throw new IllegalStateException();
                          }))
              .isInstanceOf(IllegalStateException.class);
          stock.deduct();
          assertThat(app.held()).containsExactly("stock");
          status.setRollbackOnly();
        });
    assertThat(app.held()).isEmpty();
    assertThat(stock.items()).isEqualTo(98);
  }

  @Test
  void aFutureThatOutlastsTheCallersTransactionKeepsTheLock() {
    CompletableFuture<Void> rest = new CompletableFuture<>();
    CompletableFuture<Void> result = caller.execute(status -> stock.deductLater(rest));
    assertThat(app.held()).containsExactly("stock");
    rest.complete(null);
    assertThat(result).succeedsWithin(LONG);
    assertThat(app.held()).isEmpty();
  }

  @Test
  void aNewTransactionReleasesAtItsOwnCommit() {
    caller.executeWithoutResult(
        status -> {
          stock.deductApart();
          assertThat(app.held()).isEmpty();
          status.setRollbackOnly();
        });
    assertThat(stock.items()).isEqualTo(99);
  }

  @Test
  void aNewTransactionThatIsNotEnabledStillWaitsForTheCaller() {
    try (TestApp inert = TestApp.of(Database.class, Stock.class)) {
      new TransactionTemplate(inert.bean(PlatformTransactionManager.class))
          .executeWithoutResult(
              status -> {
                inert.bean(Stock.class).deductApart();
                assertThat(inert.held()).containsExactly("stock");
              });
    }
  }

  static class SecondDatabase {
    @Bean
    @Primary
    PlatformTransactionManager audit() {
      return new DataSourceTransactionManager(
          new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID()));
    }
  }

  @Test
  void aNewTransactionOfAnotherManagerStillWaitsForTheCaller() {
    try (TestApp two =
        TestApp.of(Database.class, SecondDatabase.class, Enabled.class, Stock.class)) {
      new TransactionTemplate(
              two.context.getBean("transactionManager", PlatformTransactionManager.class))
          .executeWithoutResult(
              status -> {
                two.bean(Stock.class).deductApart();
                assertThat(two.held()).containsExactly("stock");
              });
      assertThat(two.held()).isEmpty();
    }
  }

  @Test
  void aLockKeptAfterANewTransactionDoesNotExcuseTheCallersSnapshot() {
    try (TestApp two =
        TestApp.of(Database.class, SecondDatabase.class, Enabled.class, Stock.class)) {
      Stock guarded = two.bean(Stock.class);
      TransactionTemplate strict =
          new TransactionTemplate(
              two.context.getBean("transactionManager", PlatformTransactionManager.class));
      strict.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
      strict.executeWithoutResult(
          status -> {
            guarded.deductApart();
            assertThatThrownBy(() -> guarded.under(guarded::unlocked))
                .isInstanceOf(LockConfigurationException.class)
                .hasMessageContaining("READ COMMITTED");
          });
      assertThat(two.held()).isEmpty();
    }
  }

  @Test
  void theLockIsTakenBeforeTheTransactionBeginsWhateverItsOrder() {
    try (TestApp early = TestApp.of(Database.class, EnabledEarly.class, Stock.class)) {
      List<List<String>> seen = new ArrayList<>();
      early
          .bean(DataSourceTransactionManager.class)
          .addListener(
              new TransactionExecutionListener() {
                @Override
                public void beforeBegin(TransactionExecution transaction) {
                  seen.add(early.held());
                }

                @Override
                public void afterCommit(TransactionExecution transaction, Throwable failure) {
                  seen.add(early.held());
                }
              });
      early.bean(Stock.class).deductApart();
      assertThat(seen).containsExactly(List.of("stock"), List.of("stock"));
    }
  }

  @Test
  void aLossWhileTheTransactionBeginsKeepsTheBodyFromRunning() {
    app.bean(DataSourceTransactionManager.class)
        .addListener(
            new TransactionExecutionListener() {
              @Override
              public void beforeBegin(TransactionExecution transaction) {
                outlive(CurrentLease.get());
              }
            });
    List<Lease> ranUnder = new ArrayList<>();
    assertThatThrownBy(() -> stock.deductBriefly(ranUnder::add))
        .isInstanceOf(LockLostException.class);
    assertThat(ranUnder).isEmpty();
  }

  @Test
  void aLossVetoesTheMethodsOwnTransaction() {
    assertVetoed(() -> stock.deductBriefly(TestApp::outlive));
  }

  @Test
  void aLossVetoesANewTransaction() {
    assertVetoed(() -> inCaller(stock::deductApartTooSlowly));
  }

  @Test
  void aLossVetoesATransactionThatTheBodyBegins() {
    assertVetoed(
        () ->
            stock.briefly(
                () ->
                    inCaller(
                        () -> {
                          stock.unlocked();
                          outlive(CurrentLease.get());
                        })));
  }

  @Test
  void aLossOfAnOuterLockVetoesToo() {
    assertVetoed(
        () ->
            stock.briefly(
                () -> {
                  Lease outer = CurrentLease.get();
                  stock.underAnother(
                      () ->
                          inCaller(
                              () -> {
                                stock.unlocked();
                                outlive(outer);
                              }));
                }));
  }

  @Test
  void aLossAfterTheMethodReturnedVetoesTheCallersTransaction() {
    assertVetoed(() -> inCaller(() -> outlive(stock.deductBriefly(lease -> {}))));
  }

  @Test
  void aLossThatTheCallerSwallowsStillVetoes() {
    assertVetoed(
        () ->
            inCaller(
                () -> {
                  stock.unlocked();
                  assertThatThrownBy(() -> stock.briefly(() -> outlive(CurrentLease.get())))
                      .isInstanceOf(LockLostException.class);
                }));
  }

  @Test
  void aLossDuringTheLastCallbackVetoes() {
    assertVetoed(
        () ->
            inCaller(
                () -> {
                  Lease lease = stock.deductBriefly(unused -> {});
                  beforeCommit(() -> outlive(lease));
                }));
  }

  @Test
  void aLossVetoesTheTransactionOfAManagerThatIsNoBean() {
    TransactionTemplate own =
        new TransactionTemplate(new DataSourceTransactionManager(app.bean(DataSource.class)));
    assertVetoed(
        () -> own.executeWithoutResult(status -> outlive(stock.deductBriefly(lease -> {}))));
  }

  @Test
  void aCallerAboveReadCommittedIsRefusedAndEachMendWorks() {
    caller.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
    assertThatThrownBy(() -> inCaller(stock::deduct))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContainingAll(
            "Stock.deduct", "READ COMMITTED", "REQUIRES_NEW", "allowStaleSnapshot");
    assertThatThrownBy(
            () ->
                inCaller(
                    () -> {
                      stock.deductKnowingly();
                      stock.deduct();
                    }))
        .isInstanceOf(LockConfigurationException.class);
    assertThat(stock.items()).isEqualTo(100);
    inCaller(stock::deductApart);
    inCaller(stock::deductKnowingly);
    stock.under(() -> inCaller(stock::deduct));
    assertThat(stock.items()).isEqualTo(97);
    assertThat(app.held()).isEmpty();
  }

  @Test
  void theDatabasesOwnDefaultLevelCounts() {
    String session =
        "session=;INIT=SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL REPEATABLE READ";
    try (TestApp strict =
        TestApp.with(List.of(session), Database.class, Enabled.class, Stock.class)) {
      Stock guarded = strict.bean(Stock.class);
      TransactionTemplate template =
          new TransactionTemplate(strict.bean(PlatformTransactionManager.class));
      assertThatThrownBy(() -> template.executeWithoutResult(status -> guarded.deduct()))
          .hasMessageContaining("READ COMMITTED");
      guarded.deduct();
      assertThat(guarded.items()).isEqualTo(99);
    }
  }
}
