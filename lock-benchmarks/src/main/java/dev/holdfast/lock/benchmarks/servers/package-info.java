/** The servers that a run starts, outside the measured JVM. */
@NullMarked
package dev.holdfast.lock.benchmarks.servers;

import org.jspecify.annotations.NullMarked;
