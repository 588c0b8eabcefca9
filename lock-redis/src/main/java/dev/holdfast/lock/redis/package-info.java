/**
 * Locks on one Redis or Valkey. Open a {@code redis://}, {@code redis-sentinel://} or {@code
 * redis-cluster://} URL, or pass the application's client to {@link
 * dev.holdfast.lock.redis.RedisLocks}.
 */
@NullMarked
package dev.holdfast.lock.redis;

import org.jspecify.annotations.NullMarked;
