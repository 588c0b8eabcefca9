/** Common jobs in plain Java. Each needs only lock-api, and runs on any backend. */
@NullMarked
package dev.holdfast.lock.examples;

import org.jspecify.annotations.NullMarked;
