/** The engine: all logic that is not about one store. */
@NullMarked
package dev.holdfast.lock.core;

import org.jspecify.annotations.NullMarked;
