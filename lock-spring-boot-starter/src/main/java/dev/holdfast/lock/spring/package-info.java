/** {@link dev.holdfast.lock.spring.DistributedLock}, and the advice that carries it out. */
@NullMarked
package dev.holdfast.lock.spring;

import org.jspecify.annotations.NullMarked;
