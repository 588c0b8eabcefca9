/** What {@code bin/demo} runs: the ticket sale on throwaway servers, with faults. */
@NullMarked
package dev.holdfast.lock.examples.demo;

import org.jspecify.annotations.NullMarked;
