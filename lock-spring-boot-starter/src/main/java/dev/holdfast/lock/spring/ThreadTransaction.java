package dev.holdfast.lock.spring;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A transaction that is bound to this thread, and in which a locked method could write. */
interface ThreadTransaction {
  /** Returns the current one, if any, and those of other managers that enclose it. */
  static List<ThreadTransaction> open() {
    List<ThreadTransaction> enclosing = EnclosingTransaction.stillBound();
    if (!TransactionSynchronizationManager.isActualTransactionActive()
        || !TransactionSynchronizationManager.isSynchronizationActive()) {
      return enclosing;
    }
    List<ThreadTransaction> all = new ArrayList<>(enclosing);
    all.add(new Current());
    return all;
  }

  List<TransactionSynchronization> synchronizations();

  void register(TransactionSynchronization synchronization);

  @Nullable Integer declaredIsolation();

  /** The innermost one, which is all that Spring shows. */
  final class Current implements ThreadTransaction {
    @Override
    public List<TransactionSynchronization> synchronizations() {
      return TransactionSynchronizationManager.getSynchronizations();
    }

    @Override
    public void register(TransactionSynchronization synchronization) {
      TransactionSynchronizationManager.registerSynchronization(synchronization);
    }

    @Override
    public @Nullable Integer declaredIsolation() {
      return TransactionSynchronizationManager.getCurrentTransactionIsolationLevel();
    }
  }
}
