/** Locks within one JVM, at the URL {@code local:}. */
@NullMarked
package dev.holdfast.lock.local;

import org.jspecify.annotations.NullMarked;
