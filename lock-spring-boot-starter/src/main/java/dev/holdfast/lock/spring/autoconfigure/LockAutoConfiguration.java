package dev.holdfast.lock.spring.autoconfigure;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.spi.Backends;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Opens the application's {@link LockFactory}, unless it defines its own. */
@AutoConfiguration
@EnableConfigurationProperties(LockProperties.class)
public final class LockAutoConfiguration {
  private LockAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  static LockFactory lockFactory(
      LockProperties properties, ConfigurableListableBeanFactory beans, Environment environment) {
    return new StoreChoice(Backends.onClasspath(), properties, beans, environment).open();
  }
}
