package dev.holdfast.lock.testkit;

import static org.junit.jupiter.api.Assertions.assertAll;

import dev.holdfast.lock.Lease;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** What a test has opened, to be closed when it ends. Thread-safe. */
public final class Resources implements AutoCloseable {
  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();

  /** Takes charge of a resource, and returns it. */
  public <T extends AutoCloseable> T add(T resource) {
    opened.push(resource);
    return resource;
  }

  /** As {@link #add}, for a lease that the test may lose or close itself. */
  public Lease addLease(Lease lease) {
    add(() -> lease.closeAsync().handle((done, lost) -> true).join());
    return lease;
  }

  /** Closes every resource, the latest first, and only then throws their failures. */
  @Override
  public void close() {
    assertAll(opened.stream().map(resource -> resource::close));
  }
}
