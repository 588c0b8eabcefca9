/** The torture run: client JVMs, a guarded resource and a seeded schedule of faults. */
@NullMarked
package dev.holdfast.lock.torture;

import org.jspecify.annotations.NullMarked;
