package dev.holdfast.lock.examples.shop;

import dev.holdfast.lock.spring.DistributedLock;
import java.util.NoSuchElementException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Updates of users, which never overlap. The methods' own exceptions reach the caller as is. */
@Service
class Users {
  private final JdbcTemplate database;

  Users(JdbcTemplate database) {
    this.database = database;
  }

  @DistributedLock("user-lock")
  public void rename(int id, String name) {
    setName(id, name);
  }

  /** The same lock, through a team's own annotation. Running past the lease rolls the work back. */
  @DistributeLock(value = "user-lock", expire = 3)
  @Transactional
  public void anonymize(int id) {
    setName(id, "anonymous");
  }

  private void setName(int id, String name) {
    if (database.update("update users set name = ? where id = ?", name, id) == 0) {
      throw new NoSuchElementException("There is no user " + id);
    }
  }
}
