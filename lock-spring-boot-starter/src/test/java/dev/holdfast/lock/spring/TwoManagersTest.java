package dev.holdfast.lock.spring;

import static dev.holdfast.lock.spring.TestApp.race;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockLostException;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.support.TransactionTemplate;

/** The stock's manager, beside a primary one that {@code @Transactional} methods get. */
class TwoManagersTest {
  @AutoClose
  final TestApp app =
      TestApp.of(Stock.Database.class, SecondDatabase.class, Stock.Enabled.class, Stock.class);

  final Stock stock = app.bean(Stock.class);
  final TransactionTemplate ofStock = template("transactionManager");
  final TransactionTemplate ofAudit = template("audit");

  static class SecondDatabase {
    @Bean
    @Primary
    PlatformTransactionManager audit() {
      return new DataSourceTransactionManager(
          new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID()));
    }
  }

  TransactionTemplate template(String manager) {
    return new TransactionTemplate(app.context.getBean(manager, PlatformTransactionManager.class));
  }

  static void in(TransactionTemplate transaction, Runnable work) {
    transaction.executeWithoutResult(status -> work.run());
  }

  void assertHeldUntilTheStockIsCommitted(Runnable deduction) {
    in(
        ofStock,
        () -> {
          deduction.run();
          assertThat(app.held()).containsExactly("stock");
        });
    assertThat(app.held()).isEmpty();
    assertThat(app.bean(CallsInFlight.class).count()).isZero();
  }

  static void assertRefused(Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("READ COMMITTED");
  }

  @Test
  void aNewTransactionOfAnotherManagerStillWaitsForTheCaller() {
    assertHeldUntilTheStockIsCommitted(stock::deductApart);
  }

  @Test
  void aHundredRacingDeductionsInNestedTransactionsTakeExactlyAHundred() {
    race(100, thread -> in(ofStock, () -> in(ofAudit, stock::deduct)));
    assertThat(stock.items()).isZero();
  }

  @Test
  void theReleaseWaitsForTheEnclosingTransaction() {
    assertHeldUntilTheStockIsCommitted(() -> in(ofAudit, stock::deduct));
    assertHeldUntilTheStockIsCommitted(
        () -> in(ofAudit, () -> stock.deductLater(completedFuture(null)).join()));
  }

  @ParameterizedTest
  @EnumSource(names = {"REQUIRES_NEW", "NOT_SUPPORTED"})
  void theOtherManagerCannotSuspendIt(Propagation propagation) {
    TransactionTemplate apart = template("audit");
    apart.setPropagationBehavior(propagation.value());
    assertHeldUntilTheStockIsCommitted(
        () -> in(ofAudit, () -> in(apart, () -> stock.under(stock::unlocked))));
  }

  @Test
  void aManagerWithSynchronizationOffDoesNotHideIt() {
    app.context
        .getBean("audit", DataSourceTransactionManager.class)
        .setTransactionSynchronization(DataSourceTransactionManager.SYNCHRONIZATION_NEVER);
    assertHeldUntilTheStockIsCommitted(() -> in(ofAudit, stock::deduct));
  }

  @ParameterizedTest
  @EnumSource(names = {"REQUIRES_NEW", "NOT_SUPPORTED"})
  void theReleaseDoesNotWaitForOneThatItsOwnManagerSuspended(Propagation propagation) {
    TransactionTemplate apart = template("transactionManager");
    apart.setPropagationBehavior(propagation.value());
    in(
        ofStock,
        () -> {
          in(apart, () -> stock.under(stock::unlocked));
          assertThat(app.held()).isEmpty();
        });
    assertThat(stock.items()).isEqualTo(99);
  }

  @Test
  void aLossBetweenTheTwoCommitsVetoesTheEnclosingOne() {
    Runnable work =
        () -> app.revoke("stock", ofAudit.execute(status -> stock.deductThen(lease -> {})));
    assertThatThrownBy(() -> in(ofStock, work)).isInstanceOf(LockLostException.class);
    assertThat(stock.items()).isEqualTo(100);
  }

  @Test
  void theEnclosingTransactionsLevelCounts() {
    ofStock.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
    ofAudit.setIsolationLevel(TransactionDefinition.ISOLATION_READ_COMMITTED);
    in(ofStock, () -> assertRefused(() -> in(ofAudit, stock::deduct)));
    stock.under(() -> in(ofStock, () -> in(ofAudit, stock::deduct)));
    assertThat(stock.items()).isEqualTo(99);
  }

  @Test
  void aLockKeptAfterANewTransactionDoesNotExcuseTheCallersSnapshot() {
    ofStock.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
    assertHeldUntilTheStockIsCommitted(
        () -> {
          stock.deductApart();
          assertRefused(() -> stock.under(stock::unlocked));
          assertRefused(() -> in(ofAudit, stock::deduct));
        });
  }
}
