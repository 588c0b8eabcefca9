package dev.holdfast.lock.spring.autoconfigure;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.spi.Backends;
import dev.holdfast.lock.spi.LockProvider;
import dev.holdfast.lock.spi.LockUrl;
import dev.holdfast.lock.spi.Settings;
import java.util.List;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetails;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Chooses the store: {@code lock.url}, else a client bean, else {@code spring.data.redis.*}. */
record StoreChoice(
    Backends backends,
    LockProperties properties,
    ConfigurableListableBeanFactory beans,
    Environment environment) {

  LockFactory open() {
    String url = properties.getUrl();
    if (url != null) {
      return open(url);
    }
    LockProvider backend = backends.chosen();
    Settings settings = properties.fillIn(Settings.parse(""));
    List<?> clients = backend.clientType().map(type -> clients(backend, type)).orElse(List.of());
    if (!clients.isEmpty()) {
      return backend.openOver(clients, settings);
    }
    if (backend.schemes().contains("redis")) {
      refuseServiceConnection();
      Optional<String> redis = SpringRedis.url(Binder.get(environment));
      if (redis.isPresent()) {
        return open(redis.get());
      }
    }
    return backends.openUsual(settings);
  }

  private static boolean isRedLock(LockProvider backend) {
    return backend.schemes().contains("redlock");
  }

  private LockFactory open(String text) {
    LockUrl url = LockUrl.parse(text);
    return backends.open(url.with(properties.fillIn(url.settings())));
  }

  private List<?> clients(LockProvider backend, Class<?> type) {
    ObjectProvider<?> candidates = beans.getBeanProvider(type);
    List<?> all = candidates.orderedStream().toList();
    if (all.size() < 2 || isRedLock(backend)) {
      return all;
    }
    Object primary = candidates.getIfUnique();
    if (primary == null) {
      throw new LockConfigurationException(
          "Several %s beans could hold the locks: %s. Mark one @Primary, or set lock.url."
              .formatted(
                  type.getSimpleName(),
                  List.of(BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, type))));
    }
    return List.of(primary);
  }

  /**
   * Testcontainers and Docker Compose override the properties with a bean, whose type differs
   * between Boot 3 and 4. Going by the properties would put the locks on another server.
   */
  private void refuseServiceConnection() {
    beans
        .getBeansOfType(ConnectionDetails.class)
        .forEach(
            (name, details) -> {
              boolean forRedis =
                  ClassUtils.getAllInterfacesAsSet(details).stream()
                      .anyMatch(type -> type.getName().endsWith("RedisConnectionDetails"));
              if (forRedis && !details.getClass().getSimpleName().startsWith("Properties")) {
                throw new LockConfigurationException(
                    "The application's Redis is given by the bean '"
                        + name
                        + "', which the locks cannot follow. Set lock.url, or define a RedissonClient bean.");
              }
            });
  }
}
