package dev.holdfast.lock.examples.shop;

import dev.holdfast.lock.spring.DistributedLock;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/** A team's own annotation, kept as it was at its call sites. It no longer needs an aspect. */
@DistributedLock
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface DistributeLock {
  /** The lock's name. */
  @AliasFor(annotation = DistributedLock.class, attribute = "key")
  String value();

  /** The lease in seconds. */
  @AliasFor(annotation = DistributedLock.class, attribute = "leaseTime")
  long expire() default 30;
}
