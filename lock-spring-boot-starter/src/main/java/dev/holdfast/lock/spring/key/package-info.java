/**
 * Turns an annotation's expressions and a call's arguments into lock names. Not for applications.
 */
@NullMarked
package dev.holdfast.lock.spring.key;

import org.jspecify.annotations.NullMarked;
