/** Checks that a backend's client stays small under load, each in a JVM with a capped heap. */
@NullMarked
package dev.holdfast.lock.testkit.load;

import org.jspecify.annotations.NullMarked;
