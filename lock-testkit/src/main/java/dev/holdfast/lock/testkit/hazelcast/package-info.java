/** Embedded Hazelcast members. A user of this package adds {@code com.hazelcast:hazelcast}. */
@NullMarked
package dev.holdfast.lock.testkit.hazelcast;

import org.jspecify.annotations.NullMarked;
