/**
 * {@code @DistributedLock} and auto-configuration for Spring Boot. Open, as Spring reflects on it.
 */
// Spring's jars are automatic modules.
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
open module dev.holdfast.lock.spring {
  requires transitive dev.holdfast.lock;
  requires micrometer.observation;
  requires org.slf4j;
  requires spring.aop;
  requires spring.beans;
  requires spring.boot;
  requires spring.boot.autoconfigure;
  requires spring.context;
  requires spring.core;
  requires spring.expression;
  requires spring.tx;
  requires static java.sql;
  requires static micrometer.core;
  requires static org.jspecify;
  requires static org.reactivestreams;
  requires static reactor.core;
  requires static spring.boot.actuator;
  requires static spring.boot.actuator.autoconfigure;
  requires static spring.boot.health;
  requires static spring.integration.core;
  requires static spring.jdbc;

  exports dev.holdfast.lock.spring;
  exports dev.holdfast.lock.spring.actuate;
  exports dev.holdfast.lock.spring.autoconfigure;
  exports dev.holdfast.lock.spring.integration;
}
