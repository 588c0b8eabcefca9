package dev.holdfast.lock.spring.actuate;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.LockFactory;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** The Actuator endpoint {@code locks}, which lists the holders in all processes. */
@Endpoint(id = "locks")
public class LocksEndpoint {
  /** The holders in the factory's namespace, by name. */
  public record Holders(List<Entry> holders) implements OperationResponseBody {}

  /** A {@link Holder} with its times as ISO-8601 text, which every JSON mapper can write. */
  public record Entry(
      String name,
      HoldMode mode,
      String host,
      long process,
      @Nullable String since,
      String timeLeft,
      String grant) {
    static Entry of(Holder holder) {
      return new Entry(
          holder.name(),
          holder.mode(),
          holder.host(),
          holder.process(),
          Objects.toString(holder.since(), null),
          holder.timeLeft().toString(),
          holder.grant());
    }
  }

  /** Whether the grant still stood, and was ended. */
  public record Release(boolean released) implements OperationResponseBody {}

  final LockFactory locks;

  LocksEndpoint(LockFactory locks) {
    this.locks = locks;
  }

  /** Lists the holders. It may scan the store. */
  @ReadOperation
  public Holders holders() {
    return new Holders(
        locks.holders().stream()
            .sorted(Comparator.comparing(Holder::name))
            .map(Entry::of)
            .toList());
  }

  /**
   * The endpoint under {@code lock.actuator.force-release=true}. It is a class of its own so that
   * no {@code management.*} access setting can turn the operation on.
   */
  public static final class WithForceRelease extends LocksEndpoint {
    WithForceRelease(LockFactory locks) {
      super(locks);
    }

    /** Ends one grant as {@link #holders} listed it, and never a later one of the same name. */
    @DeleteOperation
    public Release forceRelease(String name, String grant) {
      return new Release(
          locks.holders().stream()
              .filter(holder -> holder.name().equals(name) && holder.grant().equals(grant))
              .findFirst()
              .map(locks::forceRelease)
              .orElse(false));
    }
  }
}
