package dev.holdfast.lock.core.spi;

import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** Reads the failures that futures carry. */
public final class Failures {
  private Failures() {}

  /** Strips the wrappers that futures add. */
  public static Throwable unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    boolean wrapper =
        failure instanceof CompletionException || failure instanceof ExecutionException;
    return wrapper && cause != null ? unwrap(cause) : failure;
  }
}
