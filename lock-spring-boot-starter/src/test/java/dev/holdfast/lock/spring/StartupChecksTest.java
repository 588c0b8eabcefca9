package dev.holdfast.lock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.reactivestreams.Publisher;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.core.Ordered;
import org.springframework.scheduling.annotation.Scheduled;
import reactor.core.publisher.Mono;

class StartupChecksTest {
  static class Unparsable {
    @DistributedLock("order:#id")
    void run(long id) {}
  }

  static class UnknownVariable {
    @DistributedLock("#idd")
    void run(long id) {}
  }

  static class UnknownInPrefix {
    @DistributedLock(prefix = "#tenant", key = "#id")
    void run(long id) {}
  }

  static class UnquotedText {
    @DistributedLock("order-#id")
    void run(long id) {}
  }

  static class UnknownType {
    @DistributedLock("T(no.Such).of(#id)")
    void run(long id) {}
  }

  static class UnknownBean {
    @DistributedLock("@none.of(#id)")
    void run(long id) {}
  }

  static class Assigning {
    @DistributedLock("#id = 1")
    void run(long id) {}
  }

  static class ForgottenHash {
    @DistributedLock("id")
    void run(long id) {}
  }

  static class ForgottenInPath {
    @DistributedLock("request.phone")
    void run(Object request) {}
  }

  static class ForgottenInSum {
    @DistributedLock(keys = "'user:' + id")
    void run(long id) {}
  }

  static class NoSuchProperty {
    @DistributedLock("${no.such}")
    void run() {}
  }

  static class BlankKey {
    @DistributedLock(" ")
    void run() {}
  }

  static class KeyAndKeys {
    @DistributedLock(key = "a", keys = "b")
    void run() {}
  }

  static class NegativeWait {
    @DistributedLock(waitTime = -1)
    void run() {}
  }

  static class ZeroLease {
    @DistributedLock(leaseTime = 0)
    void run() {}
  }

  static class Private {
    @SuppressWarnings("UnusedMethod")
    @DistributedLock
    private void run() {}
  }

  static class Static {
    @DistributedLock
    static void run() {}
  }

  static class Final {
    @DistributedLock
    final void run() {}
  }

  static final class FinalClass {
    @DistributedLock
    void run() {}
  }

  @DistributedLock
  static class FinalUnderClass {
    public final void run() {}
  }

  static class SkipsAValue {
    @DistributedLock(onBusy = OnBusy.SKIP)
    int run() {
      return 1;
    }
  }

  static class NoFallback {
    @DistributedLock(fallback = "missing")
    void run() {}
  }

  static class UnnamedFallback {
    @DistributedLock(onBusy = OnBusy.FALLBACK)
    void run() {}
  }

  static class OwnFallback {
    @DistributedLock(fallback = "run")
    void run() {}
  }

  static class WrongFallback {
    @DistributedLock(fallback = "other")
    int run() {
      return 1;
    }

    void other() {}
  }

  static class PlainFuture {
    @DistributedLock
    Future<?> run() {
      return new CompletableFuture<>();
    }
  }

  static class OtherPublisher {
    @DistributedLock
    Publisher<?> run() {
      return Mono.empty();
    }
  }

  static class Twice {
    @DistributedLock("a")
    @KeysTest.DistributeLock("b")
    void run() {}
  }

  static class MixedSchedules {
    @Scheduled(cron = "@daily")
    @Scheduled(fixedDelay = 1)
    @DistributedLock
    void run() {}
  }

  @Lazy
  static class LazyBean {
    @DistributedLock("#idd")
    void run(long id) {}
  }

  @Scope("prototype")
  static class Prototype {
    @DistributedLock
    final void run() {}
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments(Unparsable.class, "not valid SpEL"),
        arguments(UnknownVariable.class, "#idd is not a parameter. The parameters are [id]"),
        arguments(UnknownInPrefix.class, "#tenant is not a parameter"),
        arguments(UnquotedText.class, "text in quotes"),
        arguments(UnknownType.class, "no.Such"),
        arguments(UnknownBean.class, "@none is not a bean"),
        arguments(Assigning.class, "assignment"),
        arguments(ForgottenHash.class, "has no #"),
        arguments(ForgottenInPath.class, "has no #"),
        arguments(ForgottenInSum.class, "has no #"),
        arguments(NoSuchProperty.class, "no.such"),
        arguments(BlankKey.class, "blank"),
        arguments(KeyAndKeys.class, "both 'key' and 'keys'"),
        arguments(NegativeWait.class, "waitTime is negative"),
        arguments(ZeroLease.class, "leaseTime must be above zero"),
        arguments(Private.class, "it is private"),
        arguments(Static.class, "it is static"),
        arguments(Final.class, "final"),
        arguments(FinalClass.class, "final"),
        arguments(FinalUnderClass.class, "final"),
        arguments(SkipsAValue.class, "no int to return"),
        arguments(NoFallback.class, "no fallback 'missing'"),
        arguments(UnnamedFallback.class, "names no method"),
        arguments(OwnFallback.class, "its own fallback"),
        arguments(WrongFallback.class, "must return int"),
        arguments(PlainFuture.class, "released before the work"),
        arguments(OtherPublisher.class, "released before the work"),
        arguments(Twice.class, "two lock annotations"),
        arguments(MixedSchedules.class, "its own method"),
        arguments(LazyBean.class, "#idd"),
        arguments(Prototype.class, "final"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeStopsStartUpAndNamesTheMethod(Class<?> bean, String words) {
    refused(() -> TestApp.of(bean), bean.getSimpleName() + ".run", words);
  }

  private static void refused(Supplier<TestApp> start, String... words) {
    Throwable failure = catchThrowable(() -> start.get().close());
    assertThat(
            Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .filter(LockConfigurationException.class::isInstance)
                .findFirst())
        .hasValueSatisfying(refusal -> assertThat(refusal).hasMessageContainingAll(words));
  }

  static class Fair {
    @DistributedLock(mode = LockMode.FAIR)
    void run() {}
  }

  static class BackendWithoutFairness {
    @Bean
    LockFactory bare() {
      LockFactory real = LockFactory.open(TestApp.freshUrl());
      return (LockFactory)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {LockFactory.class},
              (proxy, method, arguments) ->
                  method.getName().equals("capabilities")
                      ? Set.of(Capability.READ_WRITE)
                      : method.invoke(real, arguments));
    }
  }

  @Test
  void aModeThatTheBackendLacks() {
    refused(
        () -> TestApp.of(Fair.class, BackendWithoutFairness.class),
        "Fair.run",
        "needs the capability FAIR");
  }

  static class EagerProcessor implements BeanPostProcessor, Ordered {
    EagerProcessor(Fair tooEarly) {}

    @Override
    public int getOrder() {
      return 0;
    }
  }

  @Test
  void aBeanThatWasMadeTooEarlyToBeProxied() {
    refused(() -> TestApp.of(Fair.class, EagerProcessor.class), "Fair.run", "before it had one");
  }

  static class Circular {
    @Autowired Partner partner;

    @Scheduled(cron = "@daily")
    @DistributedLock
    void run() {}
  }

  static class Partner {
    @Autowired Circular circular;
  }

  @Test
  void aJobThatTheSchedulerWouldCallPastItsProxy() {
    refused(() -> TestApp.of(Circular.class, Partner.class), "Circular.run", "circular reference");
  }

  static final class Behind implements BooleanSupplier {
    @DistributedLock
    @Override
    public boolean getAsBoolean() {
      return CurrentLease.find().isPresent();
    }
  }

  static class Outside implements BooleanSupplier {
    @Override
    public boolean getAsBoolean() {
      return true;
    }

    @DistributedLock
    public void run() {}
  }

  @Test
  void interfaceProxiesNeedTheMethodInAnInterface() {
    List<String> interfaces =
        List.of("spring.aop.auto=false", "spring.aop.proxy-target-class=false");
    refused(
        () -> TestApp.with(interfaces, Outside.class),
        "Outside.run",
        "none of the bean's interfaces");
    try (TestApp app = TestApp.with(interfaces, Behind.class)) {
      assertThat(app.bean(BooleanSupplier.class).getAsBoolean()).isTrue();
    }
  }

  interface Generated {
    @DistributedLock("generated")
    boolean isLocked();
  }

  static class Unusual {
    @Bean
    Generated lambda() {
      return () -> CurrentLease.find().isPresent();
    }

    @Bean
    Generated repository() {
      ProxyFactory factory = new ProxyFactory();
      factory.addInterface(Generated.class);
      factory.addAdvice(
          (MethodInterceptor)
              call ->
                  call.getMethod().getName().equals("isLocked")
                      ? CurrentLease.find().isPresent()
                      : "repository");
      return (Generated) factory.getProxy();
    }
  }

  @Test
  void lambdasAndProxiesTakeTheLockOfTheirInterface() {
    try (TestApp app = TestApp.of(Unusual.class)) {
      assertThat(app.context.getBeansOfType(Generated.class).values())
          .hasSize(2)
          .allMatch(Generated::isLocked);
    }
  }

  @Test
  void aReadyMadeSingletonSuchAsAMockIsLeftAlone() {
    Final mock = new Final();
    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(DistributedLockAutoConfiguration.class))
        .withInitializer(context -> context.getBeanFactory().registerSingleton("mock", mock))
        .run(context -> assertThat(context).getBean(Final.class).isSameAs(mock));
  }
}
