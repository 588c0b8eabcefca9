package dev.holdfast.lock.spring.actuate;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.spring.autoconfigure.LockAutoConfiguration;
import dev.holdfast.lock.spring.autoconfigure.LockProperties;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.Map;
import java.util.TreeSet;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds meters, a health indicator and the endpoint, each where its library is present. */
@AutoConfiguration(after = LockAutoConfiguration.class)
@ConditionalOnSingleCandidate(LockFactory.class)
public final class LockActuatorAutoConfiguration {
  private LockActuatorAutoConfiguration() {}

  /** Returns the health details, after a read that takes no lock and is bounded by the timeout. */
  private static Map<String, Object> probe(LockFactory locks) {
    locks.get("holdfast:health").isLocked();
    return Map.of("capabilities", new TreeSet<>(locks.capabilities()));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterBinder.class)
  static class Meters {
    @Bean
    LockMeters lockMeters(LockFactory locks) {
      return new LockMeters(locks);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
  static class Endpoints {
    @Bean
    @ConditionalOnAvailableEndpoint
    LocksEndpoint locksEndpoint(LockFactory locks, LockProperties properties) {
      return properties.getActuator().isForceRelease()
          ? new LocksEndpoint.WithForceRelease(locks)
          : new LocksEndpoint(locks);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(HealthIndicator.class)
  static class Boot4Health {
    @Bean
    @ConditionalOnMissingBean(name = "lockHealthIndicator")
    @ConditionalOnEnabledHealthIndicator("lock")
    HealthIndicator lockHealthIndicator(LockFactory locks) {
      return new org.springframework.boot.health.contributor.AbstractHealthIndicator(
          "The lock store failed its health check") {
        @Override
        protected void doHealthCheck(Health.Builder health) {
          health.withDetails(probe(locks)).up();
        }
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(org.springframework.boot.actuate.health.HealthIndicator.class)
  static class Boot3Health {
    @Bean
    @ConditionalOnMissingBean(name = "lockHealthIndicator")
    @org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator(
        "lock")
    org.springframework.boot.actuate.health.HealthIndicator lockHealthIndicator(LockFactory locks) {
      return new org.springframework.boot.actuate.health.AbstractHealthIndicator(
          "The lock store failed its health check") {
        @Override
        protected void doHealthCheck(
            org.springframework.boot.actuate.health.Health.Builder health) {
          health.withDetails(probe(locks)).up();
        }
      };
    }
  }
}
