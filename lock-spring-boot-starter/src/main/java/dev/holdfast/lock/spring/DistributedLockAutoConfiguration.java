package dev.holdfast.lock.spring;

import dev.holdfast.lock.LockFactory;
import java.time.Duration;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Makes {@link DistributedLock} work, over the application's only or primary {@link LockFactory}.
 */
@AutoConfiguration
@Role(BeanDefinition.ROLE_INFRASTRUCTURE)
@Import(DistributedLockAutoConfiguration.AutoProxying.class)
public final class DistributedLockAutoConfiguration {
  private DistributedLockAutoConfiguration() {}

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static CallsInFlight holdfastCallsInFlight(Environment environment) {
    return new CallsInFlight(
        Binder.get(environment)
            .bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class)
            .orElseGet(() -> Duration.ofSeconds(30)));
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static Transactions holdfastTransactions(CallsInFlight inFlight) {
    return new Transactions(inFlight);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static LockServices holdfastServices(
      ConfigurableListableBeanFactory beans,
      Environment environment,
      Transactions transactions,
      CallsInFlight inFlight) {
    return new LockServices(beans, new LockedMethods(beans, environment), transactions, inFlight);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static LockAdvisor holdfastAdvisor(ConfigurableListableBeanFactory beans, LockServices services) {
    return new LockAdvisor(services, beans);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static StartupChecks holdfastStartupChecks(
      ConfigurableListableBeanFactory beans, Environment environment, LockServices services) {
    return new StartupChecks(
        beans,
        services,
        environment.getProperty("spring.aop.proxy-target-class", Boolean.class, true));
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static ProxyEnds holdfastProxyEnds(LockServices services) {
    return new ProxyEnds(services.methods);
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static ShutdownOrder holdfastShutdownOrder(ConfigurableListableBeanFactory beans) {
    return new ShutdownOrder(beans);
  }

  /** Boot does this too, but not under {@code spring.aop.auto=false} or for JDK proxies. */
  static final class AutoProxying implements ImportBeanDefinitionRegistrar {
    @Override
    public void registerBeanDefinitions(
        AnnotationMetadata source, BeanDefinitionRegistry registry) {
      AopConfigUtils.registerAutoProxyCreatorIfNecessary(registry);
    }
  }
}
