package dev.holdfast.lock.spring;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.StaticMethodMatcherPointcutAdvisor;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Adds the advice that must be outermost or innermost, which no order can express: {@code @Async}
 * puts itself first, and transactions come last. Having no order, this runs after both are in.
 */
final class ProxyEnds implements BeanPostProcessor {
  private interface Around {
    @Nullable Object invoke(LockedMethod method, MethodInvocation invocation) throws Throwable;
  }

  private final LockedMethods methods;

  ProxyEnds(LockedMethods methods) {
    this.methods = methods;
  }

  /** Returns the proxy that takes the bean's locks, which other proxies may have wrapped. */
  static @Nullable Advised lockingProxy(@Nullable Object bean) {
    if (!(bean instanceof Advised proxy)) {
      return null;
    }
    return Arrays.stream(proxy.getAdvisors()).anyMatch(LockAdvisor.class::isInstance)
        ? proxy
        : lockingProxy(AopProxyUtils.getSingletonTarget(proxy));
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    Advised proxy = lockingProxy(bean);
    Class<?> type = proxy == null ? bean.getClass() : requireNonNull(proxy.getTargetClass());
    List<LockedMethod> locked = methods.in(type);
    if (proxy == null) {
      // The scheduler is about to be given this very object, even if others get a proxy.
      if (!AopUtils.isAopProxy(bean)) {
        locked.stream()
            .filter(method -> method.scheduled)
            .forEach(method -> StartupChecks.requireProxied(bean, method.declaration));
      }
      return bean;
    }
    if (locked.stream().anyMatch(method -> method.scheduled)) {
      proxy.addAdvisor(0, advisor(method -> method.scheduled, Firing::record));
    }
    if (locked.stream().anyMatch(method -> method.kind.isReactive())) {
      proxy.addAdvisor(advisor(method -> method.kind.isReactive(), ReactiveCall::guardBody));
    }
    if (locked.stream().anyMatch(method -> !method.kind.isReactive())) {
      proxy.addAdvisor(advisor(method -> !method.kind.isReactive(), ProxyEnds::guardBody));
    }
    return bean;
  }

  /** Advice inside the lock can outlast it: by waiting for a connection, or by retrying. */
  private static @Nullable Object guardBody(LockedMethod method, MethodInvocation invocation)
      throws Throwable {
    CurrentLease.find().ifPresent(method::requireValid);
    return invocation.proceed();
  }

  private Advisor advisor(Predicate<LockedMethod> applies, Around around) {
    MethodInterceptor advice = invocation -> around.invoke(methods.get(invocation), invocation);
    return new StaticMethodMatcherPointcutAdvisor(advice) {
      @Override
      public boolean matches(Method called, Class<?> targetClass) {
        LockedMethod method = methods.find(called, targetClass);
        return method != null && applies.test(method);
      }
    };
  }
}
