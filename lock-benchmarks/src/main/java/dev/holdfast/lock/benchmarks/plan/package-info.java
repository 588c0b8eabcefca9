/** What is measured, and the targets that it is judged by. */
@NullMarked
package dev.holdfast.lock.benchmarks.plan;

import org.jspecify.annotations.NullMarked;
