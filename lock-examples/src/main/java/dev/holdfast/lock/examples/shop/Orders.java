package dev.holdfast.lock.examples.shop;

import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** A caller whose transaction goes on after the locked method. The lock stays until it ends. */
@Service
class Orders {
  private final Stock stock;
  private final JdbcTemplate database;

  Orders(Stock stock, JdbcTemplate database) {
    this.stock = stock;
    this.database = database;
  }

  @Transactional
  public boolean place(String item) {
    if (!stock.deduct(item)) {
      return false;
    }
    database.update("insert into orders values (?)", item);
    return true;
  }
}
