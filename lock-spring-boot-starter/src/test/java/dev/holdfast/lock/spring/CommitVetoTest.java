package dev.holdfast.lock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockLostException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class CommitVetoTest {
  @AutoClose final TestApp app = TestApp.of(Stock.Database.class, Stock.Enabled.class, Stock.class);
  final Stock stock = app.bean(Stock.class);

  void inCaller(Runnable work) {
    new TransactionTemplate(app.bean(PlatformTransactionManager.class))
        .executeWithoutResult(status -> work.run());
  }

  void lose(Lease lease) {
    app.revoke("stock", lease);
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

  @Test
  void aLossWhileTheTransactionBeginsKeepsTheBodyFromRunning() {
    app.bean(DataSourceTransactionManager.class)
        .addListener(
            new TransactionExecutionListener() {
              @Override
              public void beforeBegin(TransactionExecution transaction) {
                lose(CurrentLease.get());
              }
            });
    List<Lease> ranUnder = new ArrayList<>();
    assertThatThrownBy(() -> stock.deductThen(ranUnder::add)).isInstanceOf(LockLostException.class);
    assertThat(ranUnder).isEmpty();
  }

  @Test
  void aLossVetoesTheMethodsOwnTransaction() {
    assertVetoed(() -> stock.deductThen(this::lose));
  }

  @Test
  void soDoesTheEndOfAFixedLease() {
    assertVetoed(stock::deductTooSlowly);
  }

  @Test
  void aLossVetoesANewTransaction() {
    assertVetoed(() -> inCaller(() -> stock.deductApartThen(this::lose)));
  }

  @Test
  void aLossVetoesATransactionThatTheBodyBegins() {
    assertVetoed(
        () ->
            stock.under(
                () ->
                    inCaller(
                        () -> {
                          stock.unlocked();
                          lose(CurrentLease.get());
                        })));
  }

  @Test
  void aLossOfAnOuterLockVetoesToo() {
    assertVetoed(
        () ->
            stock.under(
                () -> {
                  Lease outer = CurrentLease.get();
                  stock.underAnother(
                      () ->
                          inCaller(
                              () -> {
                                stock.unlocked();
                                lose(outer);
                              }));
                }));
  }

  @Test
  void aLossAfterTheMethodReturnedVetoesTheCallersTransaction() {
    assertVetoed(() -> inCaller(() -> lose(stock.deductThen(lease -> {}))));
  }

  @Test
  void aLossThatTheCallerSwallowsStillVetoes() {
    assertVetoed(
        () ->
            inCaller(
                () -> {
                  stock.unlocked();
                  assertThatThrownBy(() -> stock.under(() -> lose(CurrentLease.get())))
                      .isInstanceOf(LockLostException.class);
                }));
  }

  @Test
  void aLossDuringTheLastCallbackVetoes() {
    assertVetoed(
        () ->
            inCaller(
                () -> {
                  Lease lease = stock.deductThen(unused -> {});
                  beforeCommit(() -> lose(lease));
                }));
  }

  @Test
  void aLossVetoesTheTransactionOfAManagerThatIsNoBean() {
    TransactionTemplate own =
        new TransactionTemplate(new DataSourceTransactionManager(app.bean(DataSource.class)));
    assertVetoed(() -> own.executeWithoutResult(status -> lose(stock.deductThen(lease -> {}))));
  }
}
