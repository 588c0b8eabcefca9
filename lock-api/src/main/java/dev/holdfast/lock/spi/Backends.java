package dev.holdfast.lock.spi;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;

/** The backends on the classpath, and the rules that choose one. Immutable. */
public final class Backends {
  private static final String SET_URL = "set the lock.url property or LOCK_URL";
  private static final Map<String, String> ARTIFACT_BY_STORE =
      Map.of(
          "local", "lock-local",
          "redis", "lock-redis",
          "rediss", "lock-redis",
          "redlock", "lock-redlock",
          "zookeeper", "lock-zookeeper",
          "hazelcast", "lock-hazelcast");
  private static final String SHADING_HINT =
      " If it is inside a shaded jar, merge the META-INF/services files"
          + " (ServicesResourceTransformer).";

  private static final Map<String, String> PROVIDER_BY_ARTIFACT =
      Map.of(
          "lock-redis", "dev/holdfast/lock/redis/RedisProvider.class",
          "lock-redlock", "dev/holdfast/lock/redlock/RedLockProvider.class",
          "lock-zookeeper", "dev/holdfast/lock/zookeeper/ZooKeeperProvider.class",
          "lock-hazelcast", "dev/holdfast/lock/hazelcast/HazelcastProvider.class");

  private final List<LockProvider> providers;
  private final ClassLoader loader;

  Backends(List<LockProvider> providers, ClassLoader loader) {
    this.providers = providers;
    this.loader = loader;
  }

  /** Finds the backends that the current thread's context class loader can see. */
  public static Backends onClasspath() {
    ClassLoader loader =
        requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), ClassLoader.getSystemClassLoader());
    return new Backends(
        ServiceLoader.load(LockProvider.class, loader).stream()
            .map(ServiceLoader.Provider::get)
            .sorted(Comparator.comparing(LockProvider::name))
            .toList(),
        loader);
  }

  /** Returns every backend found. */
  public List<LockProvider> providers() {
    return providers;
  }

  /** Does what {@link LockFactory#load} says. */
  public LockFactory load() {
    String url = System.getProperty("lock.url", System.getenv("LOCK_URL"));
    return url == null ? openUsual(Settings.parse("")) : open(url);
  }

  /** Does what {@link LockFactory#open} says. */
  public LockFactory open(String url) {
    return open(LockUrl.parse(url));
  }

  /** Opens a parsed URL with the backend that has its scheme. */
  public LockFactory open(LockUrl url) {
    for (LockProvider provider : providers) {
      if (provider.schemes().contains(url.scheme())) {
        return provider.open(url);
      }
    }
    String artifact = ARTIFACT_BY_STORE.get(url.scheme().replaceFirst("-(sentinel|cluster)$", ""));
    if (artifact != null) {
      throw new LockConfigurationException(
          "The scheme '%s' needs dev.holdfast:%s on the classpath.%s"
              .formatted(url.scheme(), artifact, SHADING_HINT));
    }
    throw new LockConfigurationException(
        "Unknown scheme '%s' in the lock URL. The backends on the classpath open %s."
            .formatted(
                url.scheme(),
                providers.stream().flatMap(each -> each.schemes().stream()).sorted().toList()));
  }

  /** Opens the {@link #chosen} backend at its usual address, and warns that nothing named it. */
  public LockFactory openUsual(Settings settings) {
    LockProvider provider = chosen();
    String url =
        provider
            .usualUrl()
            .orElseThrow(
                () ->
                    new LockConfigurationException(
                        provider.name() + " has no usual address: " + SET_URL + "."));
    return provider.open(LockUrl.parse(url).with(settings.guessed()));
  }

  /**
   * Returns the backend that the classpath implies. A distributed one wins over {@code lock-local}.
   *
   * @throws LockConfigurationException if there is none, or several
   */
  public LockProvider chosen() {
    List<String> broughtAlong =
        providers.stream().flatMap(each -> each.builtOn().stream()).toList();
    List<LockProvider> distributed =
        providers.stream()
            .filter(each -> each.isDistributed() && !broughtAlong.contains(each.name()))
            .toList();
    List<LockProvider> candidates = distributed.isEmpty() ? providers : distributed;
    if (candidates.isEmpty()) {
      throw new LockConfigurationException(
          "No lock backend is on the classpath. Add one of dev.holdfast:lock-local, lock-redis,"
              + " lock-redlock, lock-zookeeper or lock-hazelcast."
              + SHADING_HINT);
    }
    if (candidates.size() > 1) {
      throw new LockConfigurationException(
          "Several lock backends are on the classpath: %s. To choose one, %s to a URL that starts with one of %s."
              .formatted(
                  candidates.stream().map(LockProvider::name).toList(),
                  SET_URL,
                  candidates.stream().flatMap(each -> each.schemes().stream()).sorted().toList()));
    }
    requireNoneHidden();
    return candidates.get(0);
  }

  /** Shading keeps one backend's service file, and the choice must not fall to it by accident. */
  private void requireNoneHidden() {
    PROVIDER_BY_ARTIFACT.forEach(
        (artifact, provider) -> {
          if (providers.stream().noneMatch(found -> found.name().equals(artifact))
              && loader.getResource(provider) != null) {
            throw new LockConfigurationException(
                artifact + " is on the classpath, but its service file is not." + SHADING_HINT);
          }
        });
  }
}
