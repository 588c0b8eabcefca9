package dev.holdfast.lock.spring;

import dev.holdfast.lock.LockConfigurationException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.PriorityOrdered;
import org.springframework.util.ClassUtils;

/**
 * Stops the application from starting with a method that would run unlocked, or never could run.
 */
final class StartupChecks
    implements BeanPostProcessor, PriorityOrdered, SmartInitializingSingleton {
  private final ConfigurableListableBeanFactory beans;
  private final LockServices services;
  private final boolean classProxies;

  /** Beans that the container built, as opposed to mocks and other ready-made singletons. */
  private final Map<String, List<LockedMethod>> built = new ConcurrentHashMap<>();

  private volatile boolean started;

  StartupChecks(
      ConfigurableListableBeanFactory beans, LockServices services, boolean classProxies) {
    this.beans = beans;
    this.services = services;
    this.classProxies = classProxies;
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    List<LockedMethod> methods = services.methods.in(bean.getClass());
    methods.forEach(method -> requireInterceptable(method.declaration));
    if (started) {
      requireSupport(methods);
    } else if (!methods.isEmpty()) {
      built.put(name, methods);
    }
    return bean;
  }

  @Override
  public void afterSingletonsInstantiated() {
    started = true;
    for (String name : beans.getBeanDefinitionNames()) {
      if (!beans.containsSingleton(name) && !beans.getBeanDefinition(name).isAbstract()) {
        checkAhead(beans.getType(name, false));
      }
    }
    requireSupport(services.methods.seen());
    built.forEach(
        (name, methods) -> {
          Object bean = beans.getSingleton(name);
          if (bean != null) {
            methods.forEach(method -> requireProxied(bean, method.declaration));
          }
        });
  }

  /** A lazy or scoped bean has no instance yet, but its declared type shows most mistakes. */
  private void checkAhead(@Nullable Class<?> type) {
    if (type != null && !type.isInterface()) {
      services.methods.in(type).forEach(method -> requireInterceptable(method.declaration));
    }
  }

  private void requireSupport(List<LockedMethod> methods) {
    if (!methods.isEmpty()) {
      services.resolve();
      methods.forEach(method -> method.requireSupport(services.locks()));
    }
  }

  private void requireInterceptable(Declaration declaration) {
    Method method = declaration.method();
    int modifiers = method.getModifiers();
    int barred = modifiers & (Modifier.PRIVATE | Modifier.STATIC);
    if (barred != 0) {
      throw uninterceptable(
          declaration, "it is " + Modifier.toString(barred), "Make it a public instance method");
    }
    if (declaration.isGenerated() || (!classProxies && isInAnInterface(declaration))) {
      return;
    }
    if (Modifier.isFinal(modifiers | declaration.beanClass().getModifiers())) {
      throw uninterceptable(declaration, "it or its class is final", "Remove the modifier");
    }
    if ((modifiers & (Modifier.PUBLIC | Modifier.PROTECTED)) == 0
        && !method
            .getDeclaringClass()
            .getPackageName()
            .equals(declaration.beanClass().getPackageName())) {
      throw uninterceptable(declaration, "it is private to another package", "Make it public");
    }
  }

  private static boolean isInAnInterface(Declaration declaration) {
    return ClassUtils.getAllInterfacesForClassAsSet(declaration.beanClass()).stream()
        .flatMap(type -> Arrays.stream(type.getMethods()))
        .anyMatch(
            promised ->
                AopUtils.getMostSpecificMethod(promised, declaration.beanClass())
                    .equals(declaration.method()));
  }

  static void requireProxied(Object bean, Declaration declaration) {
    if (ProxyEnds.lockingProxy(bean) == null) {
      throw uninterceptable(
          declaration,
          "its bean was handed out before it had one",
          "Break the circular reference to it, or inject it into a BeanPostProcessor lazily");
    }
    if (AopUtils.isJdkDynamicProxy(bean) && !isInAnInterface(declaration)) {
      throw uninterceptable(
          declaration,
          "it is in none of the bean's interfaces",
          "Add it to one, or set spring.aop.proxy-target-class=true");
    }
  }

  private static LockConfigurationException uninterceptable(
      Declaration declaration, String reason, String advice) {
    return declaration.refusal("no proxy can intercept it, because " + reason + ". " + advice);
  }
}
