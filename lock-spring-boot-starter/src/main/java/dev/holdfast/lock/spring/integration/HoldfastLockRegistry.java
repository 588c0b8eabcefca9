package dev.holdfast.lock.spring.integration;

import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.spring.key.KeyText;
import org.springframework.integration.support.locks.LockRegistry;

/**
 * A Spring Integration {@link LockRegistry} over any backend. Its locks are reentrant, renewed
 * while held, and the same as the factory's locks of those names. It keeps nothing per key.
 */
// The interface has a type parameter in Spring Integration 7, and none in 6.
@SuppressWarnings("rawtypes")
public final class HoldfastLockRegistry implements LockRegistry {
  private static final LockOptions OPTIONS = LockOptions.defaults().withLabel("LockRegistry");

  private final LockFactory locks;

  /** Makes a registry over a factory, which stays the caller's to close. */
  public HoldfastLockRegistry(LockFactory locks) {
    this.locks = locks;
  }

  /**
   * Returns the lock named by the key's text.
   *
   * @throws IllegalArgumentException if the key is blank, or has no {@code toString()} of its own
   */
  @Override
  public Lock obtain(Object key) {
    return locks.get(KeyText.of(key, "The lock key"), OPTIONS);
  }
}
