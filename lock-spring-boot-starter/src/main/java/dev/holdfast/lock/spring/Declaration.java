package dev.holdfast.lock.spring;

import static java.util.Objects.requireNonNull;

import dev.holdfast.lock.LockConfigurationException;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The annotation that governs a method of a bean.
 *
 * @param source the method or class that carries it, which may be a supertype's
 * @param method the implementation that runs
 */
record Declaration(
    DistributedLock annotation, AnnotatedElement source, Method method, Class<?> beanClass) {

  static Optional<Declaration> find(Method called, Class<?> targetClass) {
    Class<?> beanClass = ClassUtils.getUserClass(targetClass);
    Method method = AopUtils.getMostSpecificMethod(called, beanClass);
    // An inherited method may implement an interface that its own class has never heard of.
    Stream<Method> promised =
        ClassUtils.getAllInterfacesForClassAsSet(beanClass).stream()
            .map(
                type ->
                    ClassUtils.getMethodIfAvailable(
                        type, method.getName(), method.getParameterTypes()))
            .filter(Objects::nonNull);
    return Stream.concat(Stream.of(method), promised)
        .flatMap(element -> on(element, method, beanClass).stream())
        .findFirst()
        .or(() -> on(beanClass, method, beanClass).filter(Declaration::classCoversMethod));
  }

  private static Optional<Declaration> on(
      AnnotatedElement element, Method method, Class<?> beanClass) {
    MergedAnnotation<DistributedLock> found =
        MergedAnnotations.from(element, SearchStrategy.TYPE_HIERARCHY).get(DistributedLock.class);
    return found.isPresent()
        ? Optional.of(
            new Declaration(
                found.synthesize(),
                (AnnotatedElement) requireNonNull(found.getSource()),
                method,
                beanClass))
        : Optional.empty();
  }

  private boolean classCoversMethod() {
    String declarer = method.getDeclaringClass().getPackageName();
    return (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0
        && !method.isSynthetic()
        && !ReflectionUtils.isObjectMethod(method)
        && !declarer.startsWith("java.")
        && !declarer.startsWith("org.springframework.")
        && !method.getName().equals(annotation.fallback());
  }

  /** Says whether a second lock annotation sits beside this one, where it would go unheeded. */
  boolean isAmbiguous() {
    return MergedAnnotations.from(source).stream(DistributedLock.class).count() > 1;
  }

  Method annotatedMethod() {
    return source instanceof Method annotated ? annotated : method;
  }

  String defaultKey() {
    return source instanceof Method annotated
        ? ClassUtils.getQualifiedMethodName(annotated)
        : ((Class<?>) source).getName();
  }

  /** Names the method for people. The class of a lambda or a JDK proxy would tell them nothing. */
  String name() {
    return ClassUtils.getShortName(
            isGenerated() ? annotatedMethod().getDeclaringClass() : beanClass)
        + "."
        + method.getName();
  }

  boolean isGenerated() {
    return Proxy.isProxyClass(beanClass) || ClassUtils.isLambdaClass(beanClass);
  }

  String describe(@Nullable String problem) {
    return "@DistributedLock on "
        + name()
        + ": "
        + problem
        + (problem != null && problem.endsWith(".") ? "" : ".");
  }

  LockConfigurationException refusal(String problem) {
    return new LockConfigurationException(describe(problem));
  }
}
