package dev.holdfast.lock.spring;

import static java.util.Objects.requireNonNull;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.spring.key.LockKeys;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.EmbeddedValueResolver;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.Environment;
import org.springframework.expression.ExpressionException;
import org.springframework.format.annotation.DurationFormat;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;

/** All that can be worked out about a locked method before it is called. */
final class LockedMethod {
  final Declaration declaration;
  final ResultKind kind;
  final Duration waitTime;
  final BusyPolicy busy;
  final boolean scheduled;
  final @Nullable Ticks ticks;

  /** The prefix and keys as written, which is equal for methods that share a lock. */
  final List<String> lockAsWritten;

  private final LockKeys keys;
  private final boolean several;
  private final LockMode mode;
  private final LockOptions options;

  /** Throws {@link IllegalArgumentException} if the annotation cannot be right. */
  LockedMethod(
      Declaration declaration, ConfigurableListableBeanFactory beans, Environment environment) {
    DistributedLock annotation = declaration.annotation();
    UnaryOperator<String> resolve = environment::resolveRequiredPlaceholders;
    if (declaration.isAmbiguous()) {
      throw new IllegalArgumentException(
          "it has two lock annotations. Keep one, and list several locks in 'keys'");
    }
    this.declaration = declaration;
    this.mode = annotation.mode();
    this.several = annotation.keys().length > 0;
    String prefix = resolve.apply(annotation.prefix());
    List<String> keyTexts = keyTexts(declaration, resolve);
    this.lockAsWritten = keyTexts.stream().map(prefix::concat).toList();
    this.keys =
        new LockKeys(prefix, keyTexts, declaration.annotatedMethod(), declaration.method(), beans);
    this.waitTime =
        duration(
            annotation.waitTime(),
            resolve.apply(annotation.waitTimeString()),
            annotation.timeUnit());
    if (waitTime.isNegative()) {
      throw new IllegalArgumentException(
          "waitTime is negative. Give 0 for one attempt, or the longest wait");
    }
    this.options =
        withLease(annotation, resolve)
            .withFair(mode == LockMode.FAIR)
            .withLabel(keys.literalPrefix().isEmpty() ? declaration.name() : keys.literalPrefix());
    this.kind =
        ResultKind.of(
            declaration,
            beans.getBeanNamesForType(AsyncAnnotationBeanPostProcessor.class, false, false).length
                > 0);
    Set<Scheduled> schedules =
        AnnotatedElementUtils.findMergedRepeatableAnnotations(
            declaration.method(), Scheduled.class, Schedules.class);
    this.scheduled = !schedules.isEmpty();
    this.ticks = Ticks.of(schedules, new EmbeddedValueResolver(beans), Instant.now());
    this.busy = new BusyPolicy(declaration, kind, scheduled);
  }

  private static List<String> keyTexts(Declaration declaration, UnaryOperator<String> resolve) {
    DistributedLock annotation = declaration.annotation();
    if (annotation.keys().length == 0) {
      // Quoted, so that a package named like a parameter is not taken for a forgotten #.
      return List.of(
          annotation.key().isEmpty()
              ? "#{'" + declaration.defaultKey() + "'}"
              : resolve.apply(annotation.key()));
    }
    if (!annotation.key().isEmpty()) {
      throw new IllegalArgumentException("it has both 'key' and 'keys'. List them all in 'keys'");
    }
    return Arrays.stream(annotation.keys()).map(resolve).toList();
  }

  private static LockOptions withLease(DistributedLock annotation, UnaryOperator<String> resolve) {
    Duration lease =
        duration(
            annotation.leaseTime(),
            resolve.apply(annotation.leaseTimeString()),
            annotation.timeUnit());
    if (lease.equals(duration(-1, "", annotation.timeUnit()))) {
      return LockOptions.defaults();
    }
    if (lease.isNegative() || lease.isZero()) {
      throw new IllegalArgumentException(
          "leaseTime must be above zero, or -1 to renew while the method runs");
    }
    return LockOptions.defaults().withFixedLease(lease);
  }

  /** Reads a pair of attributes as {@code @Scheduled} does: the text, if any, else the number. */
  static Duration duration(long number, String text, TimeUnit unit) {
    return text.isEmpty()
        ? Duration.ofNanos(unit.toNanos(number))
        : DurationFormatterUtils.detectAndParse(
            text.strip(), DurationFormat.Unit.fromChronoUnit(unit.toChronoUnit()));
  }

  String label() {
    return options.label();
  }

  List<String> names(MethodInvocation invocation) {
    Object target = requireNonNull(invocation.getThis());
    try {
      return several
          ? keys.all(target, invocation.getArguments())
          : List.of(keys.one(target, invocation.getArguments()));
    } catch (IllegalArgumentException | ExpressionException e) {
      throw new IllegalArgumentException(
          declaration.describe("cannot name the lock: " + e.getMessage()), e);
    }
  }

  Lock lock(LockFactory locks, List<String> names) {
    if (mode == LockMode.READ) {
      return locks.readWriteAll(names, options).readLock();
    }
    return names.size() == 1 ? locks.get(names.get(0), options) : locks.all(names, options);
  }

  void requireSupport(LockFactory locks) {
    Capability needed =
        switch (mode) {
          case EXCLUSIVE -> null;
          case FAIR -> Capability.FAIR;
          case READ, WRITE -> Capability.READ_WRITE;
        };
    if (needed != null && !locks.capabilities().contains(needed)) {
      throw declaration.refusal(
          "mode %s needs the capability %s, and the backend has only %s. Use another mode or backend"
              .formatted(mode, needed, new TreeSet<>(locks.capabilities())));
    }
  }

  void requireValid(Lease lease) {
    if (!lease.isValid()) {
      throw lost();
    }
  }

  LockLostException lost() {
    return new LockLostException(
        declaration.describe(
            "the lock was lost before the work ended, so another holder may have entered"));
  }
}
