/** Chooses and opens the store from a Spring Boot application's properties and beans. */
@NullMarked
package dev.holdfast.lock.spring.autoconfigure;

import org.jspecify.annotations.NullMarked;
