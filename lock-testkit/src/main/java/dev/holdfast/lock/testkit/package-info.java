/** Real servers, processes and network faults for tests, all on loopback. */
@NullMarked
package dev.holdfast.lock.testkit;

import org.jspecify.annotations.NullMarked;
