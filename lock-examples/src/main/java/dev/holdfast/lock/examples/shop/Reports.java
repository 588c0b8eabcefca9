package dev.holdfast.lock.examples.shop;

import dev.holdfast.lock.spring.DistributedLock;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Service;

/** A cron job that one instance runs at each tick, even where another's timer is late. */
@Service
class Reports {
  private final JdbcTemplate database;
  private final int port;

  Reports(JdbcTemplate database, @Value("${server.port}") int port) {
    this.database = database;
    this.port = port;
  }

  @Async
  @Scheduled(cron = "${report.cron}")
  @DistributedLock
  public void make() {
    database.update("insert into reports values (current_timestamp, ?)", port);
  }
}
