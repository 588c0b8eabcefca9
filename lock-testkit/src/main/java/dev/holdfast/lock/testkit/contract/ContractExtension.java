package dev.holdfast.lock.testkit.contract;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.LockFactory;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** Gives each {@link ContractTest} its scenario, clients and time limit, and checks refusals. */
final class ContractExtension implements ParameterResolver, InvocationInterceptor {
  private static final ExtensionContext.Namespace KEYS =
      ExtensionContext.Namespace.create(ContractExtension.class);
  private static final Duration TIME_LIMIT = Duration.ofMinutes(2);

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return List.of(Scenario.class, LockFactory.class).contains(parameter.getParameter().getType());
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    ContractBase backend = (ContractBase) context.getRequiredTestInstance();
    context.getRoot().getStore(KEYS).computeIfAbsent(backend.getClass(), type -> warmUp(backend));
    Scenario scenario =
        context
            .getStore(KEYS)
            .computeIfAbsent(Scenario.class, type -> new Scenario(backend), Scenario.class);
    return parameter.getParameter().getType() == Scenario.class ? scenario : scenario.open();
  }

  /** Loads the client's classes, and waits for a new store to grant, before any clock runs. */
  private static boolean warmUp(ContractBase backend) {
    try (Scenario scenario = new Scenario(backend)) {
      assertTimeoutPreemptively(
          TIME_LIMIT.plus(Waits.SLACK),
          () -> scenario.open().get("warm-up").acquire(TIME_LIMIT).close());
      return true;
    }
  }

  @Override
  public void interceptTestMethod(
      Invocation<@Nullable Void> test,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context)
      throws Throwable {
    ContractBase backend = (ContractBase) context.getRequiredTestInstance();
    // On a thread of its own, a test that hangs in lock() fails, and takes its holds with it.
    ThrowingCallable limited =
        () ->
            assertTimeoutPreemptively(
                TIME_LIMIT,
                () -> {
                  test.proceed();
                });
    for (Capability needed :
        requireNonNull(call.getExecutable().getAnnotation(ContractTest.class)).needs()) {
      if (!backend.capabilities().contains(needed)) {
        assertThatThrownBy(limited)
            .isInstanceOf(UnsupportedOperationException.class)
            .hasMessageContaining(needed.name())
            .message()
            .containsIgnoringCase(backend.url().replaceFirst("[-:].*", ""));
        return;
      }
    }
    limited.call();
  }
}
