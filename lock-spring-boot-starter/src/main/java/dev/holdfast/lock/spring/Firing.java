package dev.holdfast.lock.spring;

import java.lang.reflect.Proxy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;

/**
 * Who called a {@code @Scheduled} method, and for which tick. It is settled on the scheduler's
 * thread, before {@code @Async} can delay the run into a later tick, and travels with the
 * invocation.
 *
 * @param byScheduler false for a call by the application, which has no tick and always may run
 */
record Firing(boolean byScheduler, @Nullable Instant tick) {
  private static final Firing DIRECT = new Firing(false, null);
  private static final String ATTRIBUTE = Firing.class.getName();
  private static final StackWalker STACK =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
  private static final Set<String> SCHEDULERS =
      Set.of(
          "org.springframework.scheduling.support.ScheduledMethodRunnable",
          "org.springframework.scheduling.annotation.ScheduledAnnotationReactiveSupport");

  /** The outermost advice of a scheduled method. */
  static @Nullable Object record(LockedMethod method, MethodInvocation invocation)
      throws Throwable {
    ProxyMethodInvocation call = (ProxyMethodInvocation) invocation;
    if (!isCalledByScheduler(method.declaration)) {
      call.setUserAttribute(ATTRIBUTE, DIRECT);
    } else if (!method.kind.isReactive()) {
      // The scheduler asks for a publisher once, and subscribes to it at each tick.
      Firing firing = of(method, invocation);
      TimeUnit.NANOSECONDS.sleep(firing.timeUntilDue().toNanos());
      call.setUserAttribute(ATTRIBUTE, firing);
    }
    return invocation.proceed();
  }

  /**
   * Where nothing was recorded, the call counts as the scheduler's: that cannot run a tick twice.
   */
  static Firing of(LockedMethod method, MethodInvocation invocation) {
    if (!method.scheduled) {
      return DIRECT;
    }
    if (((ProxyMethodInvocation) invocation).getUserAttribute(ATTRIBUTE)
        instanceof Firing recorded) {
      return recorded;
    }
    return new Firing(true, method.ticks == null ? null : method.ticks.fire(Instant.now()));
  }

  /** The scheduler must have called this very method, not another job that then called it. */
  private static boolean isCalledByScheduler(Declaration declaration) {
    List<StackWalker.StackFrame> frames = STACK.walk(Stream::toList);
    for (int i = 1; i < frames.size(); i++) {
      if (SCHEDULERS.contains(frames.get(i).getClassName())) {
        StackWalker.StackFrame job = frames.get(i - 1);
        Class<?> proxy = job.getDeclaringClass();
        return job.getMethodName().equals(declaration.method().getName())
            && (Proxy.isProxyClass(proxy) || declaration.beanClass().isAssignableFrom(proxy));
      }
    }
    return false;
  }

  Duration timeUntilDue() {
    Instant now = Instant.now();
    return tick != null && tick.isAfter(now) ? Duration.between(now, tick) : Duration.ZERO;
  }
}
