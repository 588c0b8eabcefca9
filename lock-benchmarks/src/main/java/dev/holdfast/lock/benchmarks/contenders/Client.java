package dev.holdfast.lock.benchmarks.contenders;

/** One library's connection to a store, as one application instance would have it. */
public interface Client extends AutoCloseable {
  /** What every name in the store begins with, so that a run stays out of other data's way. */
  String NAMESPACE = "holdfast-bench:";

  /**
   * Returns the library's way of doing an operation.
   *
   * @throws UnsupportedOperationException if it has none
   */
  Cycle cycle(Operation operation);

  @Override
  void close();
}
