package dev.holdfast.lock.spring;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockLostException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import org.aopalliance.intercept.MethodInvocation;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.transaction.interceptor.TransactionInterceptor;
import org.springframework.transaction.support.ResourceTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/**
 * Keeps a lock until the work under it is committed, and the work from being committed once the
 * lock is lost.
 *
 * <p>It listens to every transaction manager rather than wrapping the method, so the veto also
 * reaches a transaction that another bean or a template begins under the lock. A listener runs
 * after every {@code beforeCommit} callback, which is the last moment at which Spring rolls back.
 */
final class Transactions
    implements BeanPostProcessor, PriorityOrdered, TransactionExecutionListener {
  private static final boolean HAS_JDBC =
      ClassUtils.isPresent(
          "org.springframework.jdbc.datasource.ConnectionHolder",
          Transactions.class.getClassLoader());

  private final CallsInFlight inFlight;
  private final AtomicInteger managers = new AtomicInteger();

  Transactions(CallsInFlight inFlight) {
    this.inFlight = inFlight;
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (bean instanceof TransactionManager) {
      managers.incrementAndGet();
    }
    if (bean instanceof PlatformTransactionManager
        && bean instanceof ConfigurableTransactionManager manager) {
      List<TransactionExecutionListener> listeners =
          new ArrayList<>(manager.getTransactionExecutionListeners());
      listeners.add(this);
      if (bean instanceof ResourceTransactionManager resources) {
        listeners.add(EnclosingTransaction.listenerFor(resources));
      }
      manager.setTransactionExecutionListeners(listeners);
    }
    return bean;
  }

  @Override
  public void beforeCommit(TransactionExecution transaction) {
    CurrentLease.requireAllValid();
    if (TransactionSynchronizationManager.isSynchronizationActive()) {
      for (TransactionSynchronization each :
          TransactionSynchronizationManager.getSynchronizations()) {
        if (each instanceof Hold hold) {
          hold.beforeCommit(transaction.isReadOnly());
        }
      }
    }
  }

  /** Returns those of this thread's transactions that it {@link #joins}: all or none. */
  List<ThreadTransaction> joinedOnThread(LockedCall call) {
    List<ThreadTransaction> open = ThreadTransaction.open();
    return open.isEmpty() || joins(call.method, call.invocation, () -> isolation(call, open))
        ? open
        : List.of();
  }

  private static int isolation(LockedCall call, List<ThreadTransaction> open) {
    return wasLockedFirst(call, open)
        ? TransactionDefinition.ISOLATION_DEFAULT
        : open.stream().mapToInt(Transactions::isolation).max().orElseThrow();
  }

  private static int isolation(ThreadTransaction transaction) {
    Integer declared = transaction.declaredIsolation();
    if (declared != null) {
      return declared;
    }
    return HAS_JDBC ? JdbcIsolation.ofBoundConnections() : TransactionDefinition.ISOLATION_DEFAULT;
  }

  /** A lock that this thread took before the transactions began is older than any snapshot. */
  private static boolean wasLockedFirst(LockedCall call, List<ThreadTransaction> open) {
    return call.lock.currentLease().isPresent()
        && open.stream()
            .flatMap(transaction -> transaction.synchronizations().stream())
            .noneMatch(each -> each instanceof Hold hold && hold.mayBeStale(call.names));
  }

  /**
   * Says whether the release must wait for the caller's transaction.
   *
   * @throws LockConfigurationException if that transaction may read data older than the lock
   */
  boolean joins(LockedMethod method, MethodInvocation invocation, IntSupplier isolation) {
    if (suspendsCaller(method, invocation)) {
      // One manager suspends only its own transaction, and the body may still write in another's.
      return managers.get() > 1;
    }
    if (!method.declaration.annotation().allowStaleSnapshot()
        && isolation.getAsInt() > TransactionDefinition.ISOLATION_READ_COMMITTED) {
      throw method.declaration.refusal(
          "the caller's transaction runs above READ COMMITTED, so it may read data older than the lock and lose an update. Take the lock before that transaction begins, give this method @Transactional(propagation = REQUIRES_NEW), or run the caller at READ_COMMITTED. If the method reads with FOR UPDATE, set allowStaleSnapshot = true");
    }
    return true;
  }

  /**
   * Asks the advice that really runs inside the lock, so an annotation that is inert counts for
   * nothing.
   */
  private static boolean suspendsCaller(LockedMethod method, MethodInvocation invocation) {
    if (!(((ProxyMethodInvocation) invocation).getProxy() instanceof Advised proxy)) {
      return false;
    }
    return Arrays.stream(proxy.getAdvisors())
        .dropWhile(advisor -> !(advisor instanceof LockAdvisor))
        .map(
            advisor ->
                advisor.getAdvice() instanceof TransactionInterceptor advice
                    ? advice.getTransactionAttributeSource()
                    : null)
        .filter(Objects::nonNull)
        .map(
            source ->
                source.getTransactionAttribute(
                    invocation.getMethod(), method.declaration.beanClass()))
        .filter(Objects::nonNull)
        .map(TransactionAttribute::getPropagationBehavior)
        .anyMatch(
            propagation ->
                propagation == TransactionDefinition.PROPAGATION_REQUIRES_NEW
                    || propagation == TransactionDefinition.PROPAGATION_NOT_SUPPORTED);
  }

  /** Runs the release once the transaction has ended. */
  void holdUntilEnd(ThreadTransaction transaction, LockedCall call, Lease lease, Runnable release) {
    transaction.register(new Hold(call, lease, release));
    inFlight.begin();
  }

  /** Nothing can be thrown this late. A loss before a rollback did no harm, or was its cause. */
  static void logRelease(LockedMethod method, Throwable failure, boolean committed) {
    if (committed || !(failure instanceof LockLostException)) {
      LockedCall.LOG.error(
          method.declaration.describe("the lock did not last until the end of its transaction"),
          failure);
    }
  }

  private final class Hold implements TransactionSynchronization {
    private final LockedMethod method;
    private final List<String> names;
    private final Lease lease;
    private final Runnable release;
    private final boolean skippedIsolationCheck;

    Hold(LockedCall call, Lease lease, Runnable release) {
      this.method = call.method;
      this.names = call.names;
      this.lease = lease;
      this.release = release;
      this.skippedIsolationCheck =
          method.declaration.annotation().allowStaleSnapshot()
              || (managers.get() > 1 && suspendsCaller(method, call.invocation));
    }

    boolean mayBeStale(List<String> asked) {
      return skippedIsolationCheck && !Collections.disjoint(names, asked);
    }

    @Override
    public void beforeCommit(boolean readOnly) {
      method.requireValid(lease);
    }

    @Override
    public void afterCompletion(int status) {
      try {
        release.run();
      } catch (RuntimeException e) {
        logRelease(method, e, status != STATUS_ROLLED_BACK);
      } finally {
        inFlight.end();
      }
    }
  }
}
