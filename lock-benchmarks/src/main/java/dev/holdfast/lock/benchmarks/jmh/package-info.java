/** The code that runs in the measured JVM. */
@NullMarked
package dev.holdfast.lock.benchmarks.jmh;

import org.jspecify.annotations.NullMarked;
