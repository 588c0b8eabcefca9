package dev.holdfast.lock.spring;

import dev.holdfast.lock.LockFactory;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.task.TaskDecorator;
import org.springframework.util.function.SingletonSupplier;

/**
 * The beans that locked calls use. Most are found on first use, as advice is created very early.
 */
final class LockServices {
  final LockedMethods methods;
  final Transactions transactions;
  final CallsInFlight inFlight;
  private final SingletonSupplier<LockFactory> locks;
  private final SingletonSupplier<ObservationRegistry> observations;
  private final SingletonSupplier<TaskDecorator> decorator;

  LockServices(
      BeanFactory beans, LockedMethods methods, Transactions transactions, CallsInFlight inFlight) {
    this.methods = methods;
    this.transactions = transactions;
    this.inFlight = inFlight;
    this.locks = SingletonSupplier.of(() -> beans.getBean(LockFactory.class));
    this.observations =
        SingletonSupplier.of(
            () ->
                beans
                    .getBeanProvider(ObservationRegistry.class)
                    .getIfUnique(() -> ObservationRegistry.NOOP));
    this.decorator =
        SingletonSupplier.of(
            () -> beans.getBeanProvider(TaskDecorator.class).getIfUnique(() -> task -> task));
  }

  /** Finds them all now, because the container hands out no beans once it is closing. */
  void resolve() {
    List.of(locks, observations, decorator).forEach(SingletonSupplier::obtain);
  }

  LockFactory locks() {
    return locks.obtain();
  }

  ObservationRegistry observations() {
    return observations.obtain();
  }

  TaskDecorator decorator() {
    return decorator.obtain();
  }
}
