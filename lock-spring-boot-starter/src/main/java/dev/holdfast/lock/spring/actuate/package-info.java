/** Meters, a health indicator and the {@code locks} endpoint. */
@NullMarked
package dev.holdfast.lock.spring.actuate;

import org.jspecify.annotations.NullMarked;
