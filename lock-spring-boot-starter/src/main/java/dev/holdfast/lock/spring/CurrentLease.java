package dev.holdfast.lock.spring;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockLostException;
import java.util.Optional;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * Gives a {@link DistributedLock} method its lease, for the fencing token and to learn of a loss.
 * The annotation releases the lease: do not close it.
 *
 * <p>A method that hands work to another thread reads its lease first and passes it along. A {@code
 * Mono} or {@code Flux} also finds it in its Reactor context, under {@code Lease.class}.
 */
public final class CurrentLease {
  private record Frame(Lease lease, LockedMethod method, @Nullable Frame outer) {}

  private static final ThreadLocal<@Nullable Frame> INNERMOST = new ThreadLocal<>();

  private CurrentLease() {}

  /**
   * Returns the lease of the innermost locked method that this thread is running.
   *
   * @throws IllegalStateException if there is none
   */
  public static Lease get() {
    return find()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "This thread is not running a @DistributedLock method. A call on 'this' bypasses the lock, and work on another thread must be handed its lease."));
  }

  /** As {@link #get}, but empty if there is none. */
  public static Optional<Lease> find() {
    return Optional.ofNullable(INNERMOST.get()).map(Frame::lease);
  }

  static @Nullable Object proceedUnder(Lease lease, LockedMethod method, MethodInvocation body)
      throws Throwable {
    Frame outer = INNERMOST.get();
    INNERMOST.set(new Frame(lease, method, outer));
    try {
      return body.proceed();
    } finally {
      INNERMOST.set(outer);
    }
  }

  /** Throws {@link LockLostException} if any locked method on this thread has lost its lock. */
  static void requireAllValid() {
    for (Frame frame = INNERMOST.get(); frame != null; frame = frame.outer) {
      frame.method.requireValid(frame.lease);
    }
  }
}
