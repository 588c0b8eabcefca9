package dev.holdfast.lock.spring;

import dev.holdfast.lock.LockFactory;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/**
 * Has the factory closed after the beans with locked methods, and after executors, which drain
 * their queues. Both may still take locks as they are destroyed.
 */
final class ShutdownOrder implements SmartInitializingSingleton {
  private final ConfigurableListableBeanFactory beans;

  ShutdownOrder(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public void afterSingletonsInstantiated() {
    Stream<String> locked =
        Arrays.stream(beans.getSingletonNames())
            .filter(name -> ProxyEnds.lockingProxy(beans.getSingleton(name)) != null);
    List<String> users = Stream.concat(locked, namesOf(Executor.class)).toList();
    namesOf(LockFactory.class)
        .forEach(factory -> users.forEach(user -> beans.registerDependentBean(factory, user)));
  }

  private Stream<String> namesOf(Class<?> type) {
    return Arrays.stream(beans.getBeanNamesForType(type, false, false));
  }
}
