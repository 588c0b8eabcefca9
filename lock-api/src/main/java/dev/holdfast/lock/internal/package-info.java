/** Not for use: public only because {@link java.util.ServiceLoader} needs it to be. */
@NullMarked
package dev.holdfast.lock.internal;

import org.jspecify.annotations.NullMarked;
