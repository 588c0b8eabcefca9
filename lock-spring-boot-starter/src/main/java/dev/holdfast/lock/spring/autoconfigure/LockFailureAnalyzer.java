package dev.holdfast.lock.spring.autoconfigure;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockUnavailableException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Reports a lock mistake at start-up in a few lines, in place of a stack trace. */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class LockFailureAnalyzer extends AbstractFailureAnalyzer<LockException> {
  @Override
  protected @Nullable FailureAnalysis analyze(Throwable failure, LockException cause) {
    String message = String.valueOf(cause.getMessage());
    if (cause instanceof LockUnavailableException) {
      return new FailureAnalysis(
          "The lock store gave no answer. " + message,
          "Start the store, or set lock.url to its address. To develop without a server, add dev.holdfast:lock-local and set lock.url=local:",
          cause);
    }
    if (cause instanceof LockConfigurationException) {
      return new FailureAnalysis(
          message,
          message.startsWith("@DistributedLock")
              ? "Change that method or its annotation."
              : "Check the lock.* properties and the backend on the classpath. The store is lock.url, else the application's own client bean, else spring.data.redis.*.",
          cause);
    }
    return null;
  }
}
