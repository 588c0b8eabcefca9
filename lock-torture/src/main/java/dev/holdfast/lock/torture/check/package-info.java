/** The promises, as rules over a recorded history. */
@NullMarked
package dev.holdfast.lock.torture.check;

import org.jspecify.annotations.NullMarked;
