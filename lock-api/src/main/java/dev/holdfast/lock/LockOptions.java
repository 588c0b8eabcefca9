package dev.holdfast.lock;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a lock is taken. Immutable: each {@code with} method returns a changed copy. */
public final class LockOptions {
  private static final Duration SHORTEST_LEASE = Duration.ofMillis(10);
  private static final LockOptions DEFAULTS = new LockOptions(null, false, "");

  private final @Nullable Duration fixedLease;
  private final boolean fair;
  private final String label;

  private LockOptions(@Nullable Duration fixedLease, boolean fair, String label) {
    this.fixedLease = fixedLease;
    this.fair = fair;
    this.label = label;
  }

  /** Returns the defaults: renewed until released, and not strictly fair. */
  public static LockOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Ends each hold after this time, released or not.
   *
   * @throws IllegalArgumentException if the lease is under 10 ms
   */
  public LockOptions withFixedLease(Duration lease) {
    if (lease.compareTo(SHORTEST_LEASE) < 0) {
      throw new IllegalArgumentException("A fixed lease must be 10 ms or more, but is " + lease);
    }
    return new LockOptions(lease, fair, label);
  }

  /** Grants in strict arrival order across processes. Needs {@link Capability#FAIR}. */
  public LockOptions withFair(boolean fair) {
    return new LockOptions(fixedLease, fair, label);
  }

  /** Marks this lock's {@link LockEvent}s, so that meters can group many names under one tag. */
  public LockOptions withLabel(String label) {
    return new LockOptions(fixedLease, fair, requireNonNull(label, "label"));
  }

  /** Returns the fixed lease, or empty where holds are renewed. */
  public Optional<Duration> fixedLease() {
    return Optional.ofNullable(fixedLease);
  }

  /** Says whether grants follow strict arrival order. */
  public boolean isFair() {
    return fair;
  }

  /** Returns the label, which is empty by default. */
  public String label() {
    return label;
  }

  @Override
  public String toString() {
    return "LockOptions[fixedLease=" + fixedLease + ", fair=" + fair + ", label=" + label + "]";
  }
}
