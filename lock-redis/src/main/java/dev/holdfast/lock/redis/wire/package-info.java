/**
 * One Redis deployment as a store. Not for applications: it is public so that RedLock can run one
 * for each master.
 *
 * <p>A {@code RedisClaim} makes {@code Operation}s. The {@code Router} gives each to the {@code
 * Lane} of its master, which sends them in batches to {@code locks.lua} over one {@code
 * Connection}. {@code Wakeups} listens on a second. Redisson supplies the protocol, TLS and the
 * topology; its pools and its resending are not used. Everything below the router runs on one event
 * loop.
 */
@NullMarked
package dev.holdfast.lock.redis.wire;

import org.jspecify.annotations.NullMarked;
