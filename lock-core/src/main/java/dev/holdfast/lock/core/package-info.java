/**
 * The engine: all logic that is not about one store. A call goes down these layers.
 *
 * <ol>
 *   <li>{@code EngineFactory} and {@code EngineLock} are the API; {@code ThreadHolds} adds
 *       re-entry.
 *   <li>{@code Requester} turns blocking, timed and asynchronous calls alike into one {@code
 *       Request}, or for several names into a {@code Gathering} of them.
 *   <li>A {@code Gate} queues the requests for a name and decides how each wait ends.
 *   <li>Its {@code Bid} attempts and renews one claim in the store; {@code Releasing} ends it.
 *   <li>A {@code Hold} is one holder's part of a granted bid, and is the user's lease.
 * </ol>
 *
 * <p>All times are nanoseconds on the {@code Scheduler}'s monotonic clock.
 */
@NullMarked
package dev.holdfast.lock.core;

import org.jspecify.annotations.NullMarked;
