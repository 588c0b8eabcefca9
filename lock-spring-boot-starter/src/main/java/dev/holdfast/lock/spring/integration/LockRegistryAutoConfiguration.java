package dev.holdfast.lock.spring.integration;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.spring.autoconfigure.LockAutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.integration.support.locks.LockRegistry;

/**
 * Offers a {@link LockRegistry} where Spring Integration is present and the application has none.
 */
@AutoConfiguration(after = LockAutoConfiguration.class)
@ConditionalOnClass(LockRegistry.class)
@ConditionalOnSingleCandidate(LockFactory.class)
public final class LockRegistryAutoConfiguration {
  private LockRegistryAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean(LockRegistry.class)
  static HoldfastLockRegistry lockRegistry(LockFactory locks) {
    return new HoldfastLockRegistry(locks);
  }
}
