package dev.holdfast.lock.spring;

import java.util.Objects;
import java.util.Optional;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** A reactive transaction, which lives in the Reactor context and not in a thread. */
record ReactiveTransaction(TransactionSynchronizationManager manager) {
  static Optional<ReactiveTransaction> in(ContextView context) {
    return context
        .<TransactionContext>getOrEmpty(TransactionContext.class)
        .map(TransactionSynchronizationManager::new)
        .filter(manager -> manager.isActualTransactionActive() && manager.isSynchronizationActive())
        .map(ReactiveTransaction::new);
  }

  int isolation() {
    return Objects.requireNonNullElse(
        manager.getCurrentTransactionIsolationLevel(), TransactionDefinition.ISOLATION_DEFAULT);
  }

  void holdUntilEnd(AsyncCall call) {
    // The transaction may have ended while the call waited for the lock.
    if (!manager.isSynchronizationActive()) {
      return;
    }
    manager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public Mono<Void> beforeCommit(boolean readOnly) {
            return Mono.fromRunnable(() -> call.method.requireValid(call.lease()));
          }

          @Override
          public Mono<Void> afterCompletion(int status) {
            return Mono.fromFuture(call::letGo, true)
                .doOnError(
                    failure ->
                        Transactions.logRelease(call.method, failure, status == STATUS_COMMITTED))
                .onErrorComplete()
                .doFinally(signal -> call.services.inFlight.end());
          }
        });
    call.keep();
    call.services.inFlight.begin();
  }
}
