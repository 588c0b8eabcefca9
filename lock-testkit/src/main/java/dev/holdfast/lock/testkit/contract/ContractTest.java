package dev.holdfast.lock.testkit.contract;

import dev.holdfast.lock.Capability;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * A test that runs beside the others of its class. It may take its {@link Scenario}, and any number
 * of {@code LockFactory} parameters, each a separate client from {@link Scenario#open()}.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@Test
@Execution(ExecutionMode.CONCURRENT)
@ResourceLock(value = ContractTest.MACHINE, mode = ResourceAccessMode.READ)
@ExtendWith(ContractExtension.class)
@interface ContractTest {
  /** The order of tests that last many leases. They start first, so that the rest overlap them. */
  int SLOW = 1;

  /** Locked by a test that is so much work that the short leases of others would be at risk. */
  String MACHINE = "dev.holdfast.lock.testkit.machine";

  /** A backend without this capability must refuse the test, naming itself and the capability. */
  Capability[] needs() default {};
}
