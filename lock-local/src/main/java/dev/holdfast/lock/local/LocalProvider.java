package dev.holdfast.lock.local;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.core.Engine;
import dev.holdfast.lock.spi.LockProvider;
import dev.holdfast.lock.spi.LockUrl;
import dev.holdfast.lock.spi.Settings;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;

/** Opens {@code local:}. Found by {@link ServiceLoader}; applications do not call it. */
public final class LocalProvider implements LockProvider {
  @Override
  public String name() {
    return "lock-local";
  }

  @Override
  public Set<String> schemes() {
    return Set.of("local");
  }

  @Override
  public Optional<String> usualUrl() {
    return Optional.of("local:");
  }

  @Override
  public boolean isDistributed() {
    return false;
  }

  @Override
  public LockFactory open(LockUrl url) {
    if (url.hasAddress() || !url.path().isEmpty() || url.password().isPresent()) {
      throw new LockConfigurationException(
          "The URL local: takes no address, since its locks do not leave this JVM.");
    }
    Settings settings = url.settings().allowOnly();
    return Engine.start(new LocalStore(settings.namespace()), settings);
  }
}
