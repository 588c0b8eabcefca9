package dev.holdfast.lock.spring;

import static java.util.Objects.requireNonNull;

import dev.holdfast.lock.LockConfigurationException;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodClassKey;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the locked methods of a class, and works each out once. Thread-safe. */
final class LockedMethods {
  private final ConfigurableListableBeanFactory beans;
  private final Environment environment;
  private final Map<MethodClassKey, LockedMethod> byCall = new ConcurrentHashMap<>();
  private final Map<Class<?>, List<LockedMethod>> byClass = new ConcurrentHashMap<>();
  private final Map<List<String>, Set<String>> jobsByLock = new ConcurrentHashMap<>();

  LockedMethods(ConfigurableListableBeanFactory beans, Environment environment) {
    this.beans = beans;
    this.environment = environment;
  }

  /** Returns the method that a call through a proxy reaches, or null if it is not locked. */
  @Nullable LockedMethod find(Method called, Class<?> targetClass) {
    MethodClassKey key = new MethodClassKey(called, targetClass);
    LockedMethod known = byCall.get(key);
    if (known == null) {
      // Not computeIfAbsent: a schedule's expression may create beans, which come back here.
      known = Declaration.find(called, targetClass).map(this::compile).orElse(null);
      if (known != null) {
        known = Objects.requireNonNullElse(byCall.putIfAbsent(key, known), known);
      }
    }
    return known;
  }

  LockedMethod get(MethodInvocation invocation) {
    return requireNonNull(
        find(invocation.getMethod(), requireNonNull(invocation.getThis()).getClass()));
  }

  /** Returns every locked method of a class, also those that no proxy could reach. */
  List<LockedMethod> in(Class<?> type) {
    List<LockedMethod> known = byClass.get(type);
    if (known == null) {
      known =
          mentionsLock(type)
              ? List.copyOf(
                  MethodIntrospector.selectMethods(
                          type,
                          (MethodIntrospector.MetadataLookup<LockedMethod>)
                              method -> find(method, type))
                      .values())
              : List.of();
      byClass.put(type, known);
    }
    return known;
  }

  /** Returns the locked methods of every class that has been met so far. */
  List<LockedMethod> seen() {
    return List.copyOf(byCall.values());
  }

  /** A quick test that spares most beans the search of each method's hierarchy. */
  private static boolean mentionsLock(@Nullable Class<?> type) {
    return type != null
        && AnnotationUtils.isCandidateClass(type, DistributedLock.class)
        && (Stream.<AnnotatedElement>concat(
                    Stream.of(type), Arrays.stream(ReflectionUtils.getDeclaredMethods(type)))
                .anyMatch(
                    element -> AnnotatedElementUtils.isAnnotated(element, DistributedLock.class))
            || mentionsLock(type.getSuperclass())
            || Arrays.stream(type.getInterfaces()).anyMatch(LockedMethods::mentionsLock));
  }

  private LockedMethod compile(Declaration declaration) {
    try {
      LockedMethod method = new LockedMethod(declaration, beans, environment);
      if (method.ticks != null) {
        jobsByLock
            .computeIfAbsent(method.lockAsWritten, lock -> ConcurrentHashMap.newKeySet())
            .add(qualifiedName(method));
      }
      return method;
    } catch (IllegalArgumentException e) {
      throw new LockConfigurationException(declaration.describe(e.getMessage()), e);
    }
  }

  /**
   * Names a scheduled method's job after its lock, so that the method can be renamed in a rolling
   * upgrade. Methods that share a lock are told apart, or each would use up the other's ticks.
   */
  String job(LockedMethod method, List<String> names) {
    String lock = String.join(",", new TreeSet<>(names));
    return jobsByLock.getOrDefault(method.lockAsWritten, Set.of()).size() > 1
        ? lock + "#" + qualifiedName(method)
        : lock;
  }

  private static String qualifiedName(LockedMethod method) {
    return ClassUtils.getQualifiedMethodName(
        method.declaration.method(), method.declaration.beanClass());
  }
}
