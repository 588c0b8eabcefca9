package dev.holdfast.lock.examples.shop;

import dev.holdfast.lock.spring.DistributedLock;
import java.util.NoSuchElementException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Transfers that keep the total. A to B beside B to A cannot deadlock. */
@Service
class Accounts {
  private final JdbcTemplate database;

  Accounts(JdbcTemplate database) {
    this.database = database;
  }

  /** Returns false if there is too little money. */
  @DistributedLock(
      keys = {"#from", "#to"},
      waitTime = 30)
  @Transactional
  public boolean transfer(String from, String to, long amount) {
    if (amount <= 0) {
      throw new IllegalArgumentException("The amount must be positive");
    }
    long left = balance(from) - amount;
    if (left < 0) {
      return false;
    }
    setBalance(from, left);
    setBalance(to, balance(to) + amount);
    return true;
  }

  private long balance(String id) {
    return database
        .queryForList("select balance from accounts where id = ?", long.class, id)
        .stream()
        .findFirst()
        .orElseThrow(() -> new NoSuchElementException("There is no account " + id));
  }

  private void setBalance(String id, long balance) {
    database.update("update accounts set balance = ? where id = ?", balance, id);
  }
}
