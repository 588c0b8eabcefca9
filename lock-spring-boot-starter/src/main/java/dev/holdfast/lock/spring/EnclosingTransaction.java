package dev.holdfast.lock.spring;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Keeps a transaction within reach while another is open inside it.
 *
 * <p>Spring sets aside the outer one's synchronizations whichever manager begins the inner one. But
 * only the outer one's own manager unbinds its connection, so under any other the thread still
 * writes in it. Each transaction therefore gets one of these, which hears when it is set aside, and
 * hands over what was registered meanwhile when it is resumed. It cannot end before that.
 */
final class EnclosingTransaction implements ThreadTransaction, TransactionSynchronization {
  private static final ThreadLocal<List<EnclosingTransaction>> SET_ASIDE =
      ThreadLocal.withInitial(ArrayList::new);

  private final Object resourceFactory;
  private final Object resource;
  private final @Nullable Integer declaredIsolation =
      TransactionSynchronizationManager.getCurrentTransactionIsolationLevel();
  private final List<TransactionSynchronization> pending = new ArrayList<>();
  private List<TransactionSynchronization> registered = List.of();

  private EnclosingTransaction(Object resourceFactory, Object resource) {
    this.resourceFactory = resourceFactory;
    this.resource = resource;
  }

  /** Returns the listener without which this manager's transactions are out of reach. */
  static TransactionExecutionListener listenerFor(ResourceTransactionManager manager) {
    return new TransactionExecutionListener() {
      @Override
      public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure == null
            && transaction.isNewTransaction()
            && TransactionSynchronizationManager.isSynchronizationActive()) {
          Object factory = manager.getResourceFactory();
          Object resource = TransactionSynchronizationManager.getResource(factory);
          if (resource != null) {
            TransactionSynchronizationManager.registerSynchronization(
                new EnclosingTransaction(factory, resource));
          }
        }
      }
    };
  }

  /** Leaves out those that their own manager has suspended, as nothing can be written in them. */
  static List<ThreadTransaction> stillBound() {
    List<EnclosingTransaction> setAside = SET_ASIDE.get();
    return setAside.isEmpty()
        ? List.of()
        : List.copyOf(setAside.stream().filter(EnclosingTransaction::isBound).toList());
  }

  private boolean isBound() {
    return resource.equals(TransactionSynchronizationManager.getResource(resourceFactory));
  }

  @Override
  public void suspend() {
    registered = TransactionSynchronizationManager.getSynchronizations();
    SET_ASIDE.get().add(this);
  }

  @Override
  public void resume() {
    SET_ASIDE.get().remove(this);
    pending.forEach(TransactionSynchronizationManager::registerSynchronization);
    pending.clear();
  }

  @Override
  public List<TransactionSynchronization> synchronizations() {
    return Stream.concat(registered.stream(), pending.stream()).toList();
  }

  @Override
  public void register(TransactionSynchronization synchronization) {
    pending.add(synchronization);
  }

  @Override
  public @Nullable Integer declaredIsolation() {
    return declaredIsolation;
  }
}
