package dev.holdfast.lock.spring;

import static dev.holdfast.lock.spring.TestApp.LONG;
import static dev.holdfast.lock.spring.TestApp.race;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.spring.Stock.Database;
import dev.holdfast.lock.spring.Stock.Enabled;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.support.TransactionTemplate;

class TransactionsTest {
  @AutoClose final TestApp app = TestApp.of(Database.class, Enabled.class, Stock.class);
  final Stock stock = app.bean(Stock.class);
  final TransactionTemplate caller =
      new TransactionTemplate(app.bean(PlatformTransactionManager.class));

  @EnableTransactionManagement(order = 0)
  static class EnabledEarly {}

  void inCaller(Runnable work) {
    caller.executeWithoutResult(status -> work.run());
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
