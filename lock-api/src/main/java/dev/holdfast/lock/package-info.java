/** The lock API. Start at {@link dev.holdfast.lock.LockFactory}. */
@NullMarked
package dev.holdfast.lock;

import org.jspecify.annotations.NullMarked;
