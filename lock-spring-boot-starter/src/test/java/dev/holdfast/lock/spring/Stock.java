package dev.holdfast.lock.spring;

import static dev.holdfast.lock.spring.TestApp.outlive;
import static dev.holdfast.lock.spring.TestApp.pause;

import dev.holdfast.lock.Lease;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.DefaultTransactionStatus;

/** A locked bean that reads a count and writes it back, with its database. */
class Stock {
  @EnableTransactionManagement
  static class Enabled {}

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
        protected void doCommit(DefaultTransactionStatus status) {
          pause(1);
          super.doCommit(status);
        }
      };
    }
  }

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

  @DistributedLock("stock")
  @Transactional
  Lease deductThen(Consumer<Lease> then) {
    unlocked();
    then.accept(CurrentLease.get());
    return CurrentLease.get();
  }

  @DistributedLock("stock")
  @Transactional(propagation = Propagation.REQUIRES_NEW)
  void deductApartThen(Consumer<Lease> then) {
    unlocked();
    then.accept(CurrentLease.get());
  }

  @DistributedLock(key = "stock", leaseTimeString = "300ms")
  @Transactional
  void deductTooSlowly() {
    unlocked();
    outlive(CurrentLease.get());
  }
}
