package dev.holdfast.lock.examples.shop;

import dev.holdfast.lock.spring.DistributedLock;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Stock that is read and then written, with no deduction lost. */
@Service
class Stock {
  private final JdbcTemplate database;

  Stock(JdbcTemplate database) {
    this.database = database;
  }

  /** Returns false if none is left. The lock is released after the commit, whoever makes it. */
  @DistributedLock(prefix = "stock:", key = "#item", waitTime = 30)
  @Transactional
  public boolean deduct(String item) {
    int quantity =
        database.queryForList("select quantity from stock where item = ?", int.class, item).stream()
            .findFirst()
            .orElse(0);
    if (quantity == 0) {
      return false;
    }
    database.update("update stock set quantity = ? where item = ?", quantity - 1, item);
    return true;
  }
}
