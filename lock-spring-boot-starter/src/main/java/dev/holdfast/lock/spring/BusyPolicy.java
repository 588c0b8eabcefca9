package dev.holdfast.lock.spring;

import dev.holdfast.lock.LockTimeoutException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/** Answers a call that does not get to run. */
final class BusyPolicy {
  private final ResultKind kind;
  private final Class<?> returnType;
  private final Class<?> valueType;
  private final boolean skips;
  private final @Nullable Method fallback;
  private final int fallbackArguments;

  BusyPolicy(Declaration declaration, ResultKind kind, boolean scheduled) {
    DistributedLock annotation = declaration.annotation();
    ResolvableType result =
        ResolvableType.forMethodReturnType(declaration.method(), declaration.beanClass());
    this.kind = kind;
    this.returnType = result.toClass();
    this.valueType = kind == ResultKind.VALUE ? returnType : result.getGeneric().toClass();
    boolean canSkip =
        kind.isReactive() || ClassUtils.isVoidType(valueType) || valueType == Optional.class;
    boolean namesFallback = !annotation.fallback().isEmpty();
    if (annotation.onBusy() == OnBusy.SKIP && !canSkip) {
      throw new IllegalArgumentException(
          "a skipped call has no "
              + result
              + " to return. Return void or Optional, or name a fallback");
    }
    if (annotation.onBusy() == (namesFallback ? OnBusy.SKIP : OnBusy.FALLBACK)) {
      throw new IllegalArgumentException(
          namesFallback
              ? "it both skips and names a fallback. Keep one"
              : "onBusy is FALLBACK, but 'fallback' names no method");
    }
    this.skips = annotation.onBusy() == OnBusy.SKIP || (scheduled && canSkip);
    this.fallback = namesFallback ? findFallback(declaration) : null;
    this.fallbackArguments =
        fallback != null && fallback.getParameterCount() > (takesException(fallback) ? 1 : 0)
            ? declaration.method().getParameterCount()
            : 0;
  }

  private static Method findFallback(Declaration declaration) {
    Method locked = declaration.method();
    String name = declaration.annotation().fallback();
    Class<?>[] same = locked.getParameterTypes();
    Class<?>[] none = {};
    Method found =
        Stream.of(withException(same), same, withException(none), none)
            .map(types -> ReflectionUtils.findMethod(declaration.beanClass(), name, types))
            .filter(Objects::nonNull)
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "there is no fallback '"
                            + name
                            + "' that takes the same parameters or none, with or without a LockTimeoutException last"));
    if (found.equals(locked)) {
      throw new IllegalArgumentException("it is its own fallback, and would run without the lock");
    }
    if (!ClassUtils.isAssignable(locked.getReturnType(), found.getReturnType())) {
      throw new IllegalArgumentException(
          "the fallback '" + name + "' must return " + locked.getReturnType().getTypeName());
    }
    ReflectionUtils.makeAccessible(found);
    return found;
  }

  private static Class<?>[] withException(Class<?>[] types) {
    return ObjectUtils.addObjectToArray(types, LockTimeoutException.class);
  }

  private static boolean takesException(Method method) {
    int count = method.getParameterCount();
    return count > 0 && method.getParameterTypes()[count - 1] == LockTimeoutException.class;
  }

  @Nullable Object answer(
      MethodInvocation invocation, LockTimeoutException busy, boolean byScheduler)
      throws Throwable {
    if (fallback != null) {
      Object[] arguments = Arrays.copyOf(invocation.getArguments(), fallback.getParameterCount());
      if (arguments.length > fallbackArguments) {
        arguments[fallbackArguments] = busy;
      }
      return AopUtils.invokeJoinpointUsingReflection(invocation.getThis(), fallback, arguments);
    }
    if (skips || byScheduler) {
      return nothing();
    }
    throw busy;
  }

  /** Returns what a skipped call returns, where null stands for an empty publisher. */
  @Nullable Object nothing() {
    Object value = valueType == Optional.class ? Optional.empty() : null;
    return switch (kind) {
      case VALUE ->
          returnType.isPrimitive() && returnType != void.class
              ? Array.get(Array.newInstance(returnType, 1), 0)
              : value;
      case AWAITED, STAGE -> CompletableFuture.completedFuture(value);
      case MONO, FLUX -> null;
    };
  }
}
