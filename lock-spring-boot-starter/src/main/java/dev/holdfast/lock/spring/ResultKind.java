package dev.holdfast.lock.spring;

import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;

/** How a method's work ends, and so its hold. */
enum ResultKind {
  /** When the method returns. */
  VALUE,
  /** With the future of an {@code @Async} method, for which its thread waits in any case. */
  AWAITED,
  /** With a {@code CompletionStage}. */
  STAGE,
  MONO,
  FLUX;

  static ResultKind of(Declaration declaration, boolean asyncEnabled) {
    Method method = declaration.method();
    Class<?> type = method.getReturnType();
    if (Future.class.isAssignableFrom(type) || CompletionStage.class.isAssignableFrom(type)) {
      if (asyncEnabled && isAsync(declaration)) {
        return AWAITED;
      }
      if (type == CompletableFuture.class || type == CompletionStage.class) {
        return STAGE;
      }
      throw unobservable(type.getName());
    }
    // By name, because Reactor is optional.
    if (type.getName().equals("reactor.core.publisher.Mono")) {
      return MONO;
    }
    if (type.getName().equals("reactor.core.publisher.Flux")) {
      return FLUX;
    }
    if (KotlinDetector.isSuspendingFunction(method)) {
      throw unobservable("suspending function");
    }
    if (Flow.Publisher.class.isAssignableFrom(type)
        || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null) {
      throw unobservable(type.getName());
    }
    return VALUE;
  }

  private static boolean isAsync(Declaration declaration) {
    return AnnotatedElementUtils.hasAnnotation(declaration.method(), Async.class)
        || AnnotatedElementUtils.hasAnnotation(declaration.beanClass(), Async.class);
  }

  private static IllegalArgumentException unobservable(String what) {
    return new IllegalArgumentException(
        "the lock would be released before the work of a "
            + what
            + " ends. Return a CompletableFuture, CompletionStage, Mono or Flux");
  }

  boolean isReactive() {
    return this == MONO || this == FLUX;
  }
}
