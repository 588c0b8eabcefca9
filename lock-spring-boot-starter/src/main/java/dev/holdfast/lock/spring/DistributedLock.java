package dev.holdfast.lock.spring;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.LockTimeoutException;
import dev.holdfast.lock.LockUnavailableException;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;
import org.springframework.core.annotation.AliasFor;

/**
 * Runs a bean's method under a lock of the application's {@link LockFactory}. The body never runs
 * without the lock, and its exceptions pass through unchanged.
 *
 * <p>On a class or interface, it covers every instance method but private ones and those of {@code
 * Object}; a method's own annotation replaces it. It also works as a meta-annotation. Calls on
 * {@code this} bypass the proxy, and so the lock. The body finds its lease in {@link CurrentLease}.
 *
 * <ul>
 *   <li>The lock is taken inside {@code @Async} and outside {@code @Transactional}. In a caller's
 *       transaction, the release waits for that transaction to end. A lost lock vetoes the commit.
 *   <li>A method declared to return {@code CompletionStage}, {@code Mono} or {@code Flux} holds
 *       until that ends or is cancelled. Such a hold belongs to no thread, so it is not reentrant.
 *   <li>A {@code @Scheduled} method skips when busy. A cron or fixed-rate one runs once per tick
 *       across all instances.
 * </ul>
 *
 * <p>Besides what {@link #onBusy} says, a call throws {@link LockUnavailableException} if the store
 * gave no answer, {@link LockLostException} if the hold ended before the method did, and {@link
 * IllegalArgumentException} if a key is null, blank, or an object with no {@code toString()} of its
 * own. Text attributes may hold <code>${…}</code> placeholders.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface DistributedLock {
  /** The same as {@link #key}. */
  @AliasFor("key")
  String value() default "";

  /**
   * The lock's name after the prefix: SpEL over the parameters where it contains {@code #} or
   * {@code T(}, else literal. By default, the name of the annotated method or class.
   */
  @AliasFor("value")
  String key() default "";

  /** Goes before each key. Literal or SpEL, as {@link #key} is. */
  String prefix() default "";

  /** In place of {@link #key}: several locks, all or none. Collections and arrays are flattened. */
  String[] keys() default {};

  /** How long to wait for the lock. Zero makes one attempt. */
  long waitTime() default 0;

  /** In place of {@link #waitTime}: a placeholder, or text such as {@code 500ms}. */
  String waitTimeString() default "";

  /** Above zero, the hold ends after this time. At -1 it is renewed while the method runs. */
  long leaseTime() default -1;

  /** In place of {@link #leaseTime}: a placeholder, or text such as {@code 2m}. */
  String leaseTimeString() default "";

  /** The unit of the wait and the lease. */
  TimeUnit timeUnit() default TimeUnit.SECONDS;

  /** How the lock is held. */
  LockMode mode() default LockMode.EXCLUSIVE;

  /** What a call does when others held the lock for its whole wait. */
  OnBusy onBusy() default OnBusy.THROW;

  /**
   * A method of the same bean that answers in this one's place when the lock is busy; naming it
   * implies {@link OnBusy#FALLBACK}. It takes the same parameters or none, and may take the {@link
   * LockTimeoutException} last.
   */
  String fallback() default "";

  /**
   * Lets the method join a caller's transaction that runs above READ COMMITTED. That transaction
   * may read data older than the lock, so set this only where the method reads with {@code FOR
   * UPDATE}, or does not write what it read.
   */
  boolean allowStaleSnapshot() default false;
}
