/**
 * The promises that every backend keeps, as tests. A backend's test class extends {@link
 * dev.holdfast.lock.testkit.contract.DistributedLockContract}.
 */
@NullMarked
package dev.holdfast.lock.testkit.contract;

import org.jspecify.annotations.NullMarked;
