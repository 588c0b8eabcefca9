/** Tables and charts, made from JMH's JSON. */
@NullMarked
package dev.holdfast.lock.benchmarks.report;

import org.jspecify.annotations.NullMarked;
