/**
 * What a backend implements. A store states facts, and the engine decides: reentrancy, waiting,
 * deadlines, retries, renewal, loss and clean-up are the engine's alone.
 *
 * <p>These rules hold for every method here:
 *
 * <ul>
 *   <li>It is called from any thread, the store's own I/O threads too, and must not block. Only
 *       {@link dev.holdfast.lock.core.spi.Store#close} may.
 *   <li>A future may complete on any thread, or before it is returned. Hold no lock while
 *       completing one or sending a signal, because the engine may call straight back in.
 *   <li>The engine stops waiting after the {@code timeout} and may repeat the call while the first
 *       is still under way, so every call must be safe to repeat.
 *   <li>A {@link dev.holdfast.lock.LockConfigurationException} is final and reaches the caller at
 *       once. Any other failure means that the outcome is unknown, and is retried.
 * </ul>
 */
@NullMarked
package dev.holdfast.lock.core.spi;

import org.jspecify.annotations.NullMarked;
