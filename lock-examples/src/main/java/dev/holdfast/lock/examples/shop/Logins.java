package dev.holdfast.lock.examples.shop;

import dev.holdfast.lock.spring.DistributedLock;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;

/** One login at a time for each phone. Different phones do not wait for each other. */
@Service
class Logins {
  record LoginRequest(String phone) {}

  private final JdbcTemplate database;

  Logins(JdbcTemplate database) {
    this.database = database;
  }

  /** A request with no phone is refused before any lock is taken. */
  @DistributedLock(
      prefix = "login_lock:",
      key = "#loginRequest.phone",
      waitTime = 0,
      leaseTime = 10)
  public void login(LoginRequest loginRequest) {
    database.update("insert into logins values (?)", loginRequest.phone());
  }
}
