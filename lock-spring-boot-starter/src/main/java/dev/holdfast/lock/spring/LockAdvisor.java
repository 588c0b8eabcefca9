package dev.holdfast.lock.spring;

import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.Ordered;
import org.springframework.transaction.config.TransactionManagementConfigUtils;

/** Puts the lock round each locked method, outside its transaction. */
final class LockAdvisor extends StaticMethodMatcherPointcutAdvisor {
  private static final long serialVersionUID = 1;

  /** After method security, so that a refused caller takes no lock. */
  private static final int USUAL_ORDER = Ordered.LOWEST_PRECEDENCE - 100;

  private final transient LockServices services;
  private final transient ConfigurableBeanFactory beans;

  LockAdvisor(LockServices services, ConfigurableBeanFactory beans) {
    super((MethodInterceptor) invocation -> intercept(services, invocation));
    this.services = services;
    this.beans = beans;
  }

  private static @Nullable Object intercept(LockServices services, MethodInvocation invocation)
      throws Throwable {
    LockedMethod method = services.methods.get(invocation);
    return switch (method.kind) {
      case VALUE, AWAITED -> new BlockingCall(services, method, invocation).call();
      case STAGE -> StageCall.start(services, method, invocation);
      case MONO, FLUX -> ReactiveCall.assemble(services, method, invocation);
    };
  }

  @Override
  public boolean matches(Method method, Class<?> targetClass) {
    return !services.methods.in(targetClass).isEmpty()
        && services.methods.find(method, targetClass) != null;
  }

  @Override
  public int getOrder() {
    return beans.getSingleton(TransactionManagementConfigUtils.TRANSACTION_ADVISOR_BEAN_NAME)
            instanceof Ordered transactions
        ? (int)
            Math.max(
                Math.min(USUAL_ORDER, transactions.getOrder() - 1L), Ordered.HIGHEST_PRECEDENCE)
        : USUAL_ORDER;
  }
}
