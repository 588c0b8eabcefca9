/** How backends are found and configured: for backend authors and framework integrations. */
@NullMarked
package dev.holdfast.lock.spi;

import org.jspecify.annotations.NullMarked;
