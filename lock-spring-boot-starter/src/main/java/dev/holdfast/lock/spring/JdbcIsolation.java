package dev.holdfast.lock.spring;

import dev.holdfast.lock.LockException;
import java.sql.Connection;
import java.sql.SQLException;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Finds the level of a transaction that declares none: MySQL's default is REPEATABLE READ. */
final class JdbcIsolation {
  private JdbcIsolation() {}

  static int ofBoundConnections() {
    int highest = TransactionDefinition.ISOLATION_DEFAULT;
    for (Object resource : TransactionSynchronizationManager.getResourceMap().values()) {
      if (resource instanceof ConnectionHolder holder && holder.getConnectionHandle() != null) {
        highest = Math.max(highest, of(holder.getConnection()));
      }
    }
    return highest;
  }

  private static int of(Connection connection) {
    try {
      return connection.getTransactionIsolation();
    } catch (SQLException e) {
      throw new LockException("Cannot read the isolation level of the caller's transaction", e);
    }
  }
}
