/** What a run records. */
@NullMarked
package dev.holdfast.lock.torture.history;

import org.jspecify.annotations.NullMarked;
