package dev.holdfast.lock.spring.autoconfigure;

import dev.holdfast.lock.spi.Settings;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/** The {@code lock.*} properties. An option written in the URL wins over its property. */
@ConfigurationProperties("lock")
public final class LockProperties {
  /**
   * Store that holds the locks, such as redis://host:6379 or local:. If not set, the backend on the
   * classpath takes the application's own client bean, else spring.data.redis.*.
   */
  private @Nullable String url;

  /** How long a hold lasts without renewal, with a unit. 30s if not set, and 10s on RedLock. */
  private @Nullable String lease;

  /** How long one call to the store may take, with a unit. 2s if not set. */
  private @Nullable String timeout;

  /** Text that goes before every name in the store, which may be empty. "lock:" if not set. */
  private @Nullable String namespace;

  /** Options of the backend by name, such as replicas. */
  private final Map<String, String> options = new LinkedHashMap<>();

  private final Actuator actuator = new Actuator();

  public @Nullable String getUrl() {
    return url;
  }

  public void setUrl(@Nullable String url) {
    this.url = url;
  }

  public @Nullable String getLease() {
    return lease;
  }

  public void setLease(@Nullable String lease) {
    this.lease = lease;
  }

  public @Nullable String getTimeout() {
    return timeout;
  }

  public void setTimeout(@Nullable String timeout) {
    this.timeout = timeout;
  }

  public @Nullable String getNamespace() {
    return namespace;
  }

  public void setNamespace(@Nullable String namespace) {
    this.namespace = namespace;
  }

  public Map<String, String> getOptions() {
    return options;
  }

  public Actuator getActuator() {
    return actuator;
  }

  Settings fillIn(Settings given) {
    Map<String, @Nullable String> all = new HashMap<>();
    all.put("lease", lease);
    all.put("timeout", timeout);
    all.put("namespace", namespace);
    options.forEach(all::putIfAbsent);
    Settings settings = given;
    for (Map.Entry<String, @Nullable String> option : all.entrySet()) {
      String value = option.getValue();
      settings = value == null ? settings : settings.withDefault(option.getKey(), value);
    }
    return settings;
  }

  /** The {@code lock.actuator.*} properties. */
  public static final class Actuator {
    /** Whether the locks endpoint can end a grant. Its holder may then work beside the next one. */
    private boolean forceRelease = false;

    public boolean isForceRelease() {
      return forceRelease;
    }

    public void setForceRelease(boolean forceRelease) {
      this.forceRelease = forceRelease;
    }
  }
}
