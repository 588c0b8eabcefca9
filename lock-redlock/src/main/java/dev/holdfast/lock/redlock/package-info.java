/**
 * RedLock across independent Redis masters. Open a {@code redlock://} URL, or pass the
 * application's clients to {@link dev.holdfast.lock.redlock.RedLocks}.
 */
@NullMarked
package dev.holdfast.lock.redlock;

import org.jspecify.annotations.NullMarked;
