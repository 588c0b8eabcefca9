package dev.holdfast.lock.spring.actuate;

import static dev.holdfast.lock.spring.TestApp.LONG;
import static dev.holdfast.lock.spring.TestApp.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.LockTimeoutException;
import dev.holdfast.lock.spring.DistributedLock;
import dev.holdfast.lock.spring.TestApp;
import dev.holdfast.lock.spring.autoconfigure.LockAutoConfiguration;
import dev.holdfast.lock.testkit.RedisServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.test.util.ReflectionTestUtils;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Whole applications, with every auto-configuration that the classpath brings. */
class ActuatorTest {
  @AutoClose static final RedisServer redis = RedisServer.start();

  @AutoClose
  static final ConfigurableApplicationContext app =
      start("lock.url=" + redis.url(), "lock.timeout=4s", "lock.actuator.force-release=true");

  final Work work = app.getBean(Work.class);
  final LockFactory locks = app.getBean(LockFactory.class);

  @EnableAutoConfiguration
  static class Application {
    @Bean
    Work work() {
      return new Work();
    }

    @Bean
    Spans spans() {
      return new Spans();
    }
  }

  static class Spans implements ObservationHandler<Observation.Context> {
    final List<String> ended = new CopyOnWriteArrayList<>();

    @Override
    public boolean supportsContext(Observation.Context context) {
      return true;
    }

    @Override
    public void onStop(Observation.Context span) {
      String outcome =
          span.getLowCardinalityKeyValue("outcome") == null
              ? ""
              : span.getLowCardinalityKeyValue("outcome").getValue();
      String parent =
          span.getParentObservation() == null
              ? "none"
              : span.getParentObservation().getContextView().getName();
      ended.add(span.getName() + " " + outcome + " in " + parent);
    }
  }

  static class Work {
    @DistributedLock(prefix = "order:", key = "#id")
    void order(String id) {}

    @DistributedLock("#id")
    void loseTheLock(String id, LockFactory locks) {
      locks.get(id).holders().forEach(locks::forceRelease);
    }

    @DistributedLock("traced")
    void traced(Runnable body) {
      body.run();
    }

    @DistributedLock("traced")
    Mono<String> tracedLater() {
      return Mono.just("done");
    }
  }

  static ConfigurableApplicationContext start(String... properties) {
    // The health test needs a short timeout, within which a cold JVM may not load the client.
    LockFactory.open(redis.url() + "?timeout=20s").close();
    return new SpringApplicationBuilder(Application.class)
        .web(WebApplicationType.NONE)
        .registerShutdownHook(false)
        .properties(
            "spring.main.banner-mode=off",
            "spring.jmx.enabled=true",
            "spring.jmx.unique-names=true",
            "management.endpoints.jmx.exposure.include=health,locks",
            "management.endpoints.access.default=UNRESTRICTED")
        .properties(properties)
        .run();
  }

  static Object operate(
      ApplicationContext context, String endpoint, String operation, String... arguments)
      throws Exception {
    MBeanServer server = context.getBean(MBeanServer.class);
    ObjectName pattern = new ObjectName("*:type=Endpoint,name=" + endpoint + ",*");
    return server.invoke(
        server.queryNames(pattern, null).iterator().next(), operation, arguments, new String[0]);
  }

  @Test
  void metersAreTaggedByPrefixOrMethodAndNeverByKey() throws Exception {
    MeterRegistry meters = app.getBean(MeterRegistry.class);
    work.order("customer-1");
    try (Lease taken = locks.get("order:customer-2").acquire(LONG)) {
      assertThatThrownBy(() -> work.order("customer-2")).isInstanceOf(LockTimeoutException.class);
    }
    assertThatThrownBy(() -> work.loseTheLock("customer-3", locks))
        .isInstanceOf(LockLostException.class);
    await()
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              assertThat(
                      meters
                          .get("lock.wait")
                          .tags("lock", "order:", "outcome", "acquired")
                          .timer()
                          .count())
                  .isOne();
              assertThat(
                      meters
                          .get("lock.hold")
                          .tags("lock", "order:", "outcome", "released")
                          .timer()
                          .count())
                  .isOne();
              assertThat(
                      meters
                          .get("lock.timeouts")
                          .tags("lock", "order:", "mode", "exclusive")
                          .counter()
                          .count())
                  .isOne();
              assertThat(meters.get("lock.losses").tags("lock", "order:").counter().count())
                  .isZero();
              assertThat(
                      meters
                          .get("lock.losses")
                          .tags("lock", "ActuatorTest.Work.loseTheLock")
                          .counter()
                          .count())
                  .isOne();
              assertThat(meters.get("lock.method.hold").tags("outcome", "lost").timer().count())
                  .isOne();
              assertThat(
                      meters
                          .get("lock.method.wait")
                          .tags("lock", "order:", "outcome", "timed_out")
                          .timer()
                          .count())
                  .isOne();
            });
    assertThat(meters.getMeters())
        .noneMatch(meter -> meter.getId().toString().contains("customer-"));
  }

  @Test
  void theWaitAndTheHoldAreObservedInsideTheCaller() {
    ObservationRegistry registry = app.getBean(ObservationRegistry.class);
    List<String> ended = app.getBean(Spans.class).ended;
    ended.clear();
    Observation.createNotStarted("request", registry)
        .observe(() -> work.traced(() -> Observation.start("query", registry).stop()));
    assertThat(ended)
        .containsExactly(
            "lock.method.wait acquired in request",
            "query  in lock.method.hold",
            "lock.method.hold released in request",
            "request  in none");
    ended.clear();
    work.tracedLater()
        .contextWrite(
            Context.of("micrometer.observation", Observation.createNotStarted("stream", registry)))
        .block(LONG);
    assertThat(ended)
        .containsExactly(
            "lock.method.wait acquired in stream", "lock.method.hold released in stream");
  }

  @Test
  void healthFollowsTheStore() {
    assertThat(health()).isEqualTo("UP");
    redis.pause();
    try {
      assertThat(health()).isEqualTo("DOWN");
    } finally {
      redis.resume();
    }
    eventually(() -> health().equals("UP"));
  }

  /** By name, because the health classes of Boot 3 and 4 share no type. */
  static String health() {
    Object health =
        ReflectionTestUtils.invokeMethod(
            app.getBean("healthEndpoint"), "healthForPath", (Object) new String[] {"lock"});
    return String.valueOf(ReflectionTestUtils.<Object>invokeMethod(health, "getStatus"));
  }

  @Test
  void theEndpointListsHoldersAndEndsTheNamedGrantOnly() throws Exception {
    Lease lease = locks.get("stuck/1").acquire(LONG);
    Map<?, ?> listed =
        (Map<?, ?>)
            ((List<?>) ((Map<?, ?>) operate(app, "Locks", "holders")).get("holders")).get(0);
    assertThat(listed.get("name")).isEqualTo("stuck/1");
    assertThat(listed.get("process")).hasToString("" + ProcessHandle.current().pid());
    assertThat(operate(app, "Locks", "forceRelease", "stuck/1", "another grant"))
        .isEqualTo(Map.of("released", false));
    assertThat(locks.get("stuck/1").isLocked()).isTrue();
    assertThat(operate(app, "Locks", "forceRelease", "stuck/1", (String) listed.get("grant")))
        .isEqualTo(Map.of("released", true));
    assertThat(locks.get("stuck/1").isLocked()).isFalse();
    assertThatThrownBy(lease::close).isInstanceOf(LockLostException.class);
  }

  final ApplicationContextRunner runner =
      new ApplicationContextRunner()
          .withPropertyValues("lock.url=" + TestApp.freshUrl())
          .withConfiguration(
              AutoConfigurations.of(
                  LockAutoConfiguration.class, LockActuatorAutoConfiguration.class));

  @Test
  void theEndpointAndForceReleaseAreOffUntilAskedFor() {
    runner.run(
        context ->
            assertThat(context)
                .doesNotHaveBean(LocksEndpoint.class)
                .hasBean("lockHealthIndicator"));
    runner
        .withPropertyValues(
            "management.endpoints.web.exposure.include=*",
            "management.endpoints.access.default=UNRESTRICTED",
            "management.health.lock.enabled=false")
        .run(
            context -> {
              assertThat(context).doesNotHaveBean("lockHealthIndicator");
              assertThat(context.getBean(LocksEndpoint.class).getClass().getMethods())
                  .noneMatch(method -> method.isAnnotationPresent(DeleteOperation.class));
            });
  }
}
