/** A client JVM, which uses every kind of lock and records what it sees. */
@NullMarked
package dev.holdfast.lock.torture.client;

import org.jspecify.annotations.NullMarked;
