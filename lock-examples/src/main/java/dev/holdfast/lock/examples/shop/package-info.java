/** A Spring Boot web application with the common jobs for {@code @DistributedLock}. */
@NullMarked
package dev.holdfast.lock.examples.shop;

import org.jspecify.annotations.NullMarked;
