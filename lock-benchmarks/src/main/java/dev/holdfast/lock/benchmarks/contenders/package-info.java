/** One adapter for each lock library, so that all run the same workloads. */
@NullMarked
package dev.holdfast.lock.benchmarks.contenders;

import org.jspecify.annotations.NullMarked;
