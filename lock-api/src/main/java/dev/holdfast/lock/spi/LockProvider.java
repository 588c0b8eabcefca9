package dev.holdfast.lock.spi;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;

/** A backend, as {@link ServiceLoader} finds it. Making one must be cheap and do no I/O. */
public interface LockProvider {
  /** Returns the artifact's name, such as {@code lock-redis}, for messages. */
  String name();

  /** Returns the URL schemes that this backend opens, in lower case. */
  Set<String> schemes();

  /** Returns the store's usual address on localhost, or empty if it has none. */
  Optional<String> usualUrl();

  /** Returns the backends that this one brings with it, which are then no rivals to it. */
  default Set<String> builtOn() {
    return Set.of();
  }

  /** Says whether the locks reach beyond this JVM. */
  default boolean isDistributed() {
    return true;
  }

  /**
   * Connects to the store.
   *
   * @throws LockConfigurationException if the URL or the credentials are wrong
   * @throws LockUnavailableException if the store does not answer
   */
  LockFactory open(LockUrl url);

  /** Returns the type of client that {@link #openOver} takes, or empty if it takes none. */
  default Optional<Class<?>> clientType() {
    return Optional.empty();
  }

  /**
   * Opens a factory over the application's own clients, and leaves them open when it closes.
   *
   * @param clients instances of {@link #clientType}; most backends take exactly one
   * @throws LockConfigurationException if the backend cannot use these clients
   */
  default LockFactory openOver(List<?> clients, Settings settings) {
    throw new LockConfigurationException(name() + " takes no client");
  }
}
