/** Throwaway stores, and the ways in which each can fail. */
@NullMarked
package dev.holdfast.lock.torture.faults;

import org.jspecify.annotations.NullMarked;
