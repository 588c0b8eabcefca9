package dev.holdfast.lock.local;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.core.spi.Store;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A view of the JVM's one table of names, so that all {@code local:} factories exclude each other.
 */
final class LocalStore implements Store {
  private static final Set<Capability> CAPABILITIES = Set.of(Capability.values());

  private record Marker(String tick, String caller) {}

  private record Namespace(
      ConcurrentMap<String, LocalClaim> occupancies, ConcurrentMap<String, Marker> markers) {}

  private static final ConcurrentMap<String, Namespace> namespaces = new ConcurrentHashMap<>();

  /** The signals that this thread has yet to send, while it is sending some. */
  private static final ThreadLocal<@Nullable Queue<Runnable>> unsent = new ThreadLocal<>();

  private final Namespace namespace;

  LocalStore(String namespace) {
    this.namespace =
        namespaces.computeIfAbsent(
            namespace,
            unknown -> new Namespace(new ConcurrentHashMap<>(), new ConcurrentHashMap<>()));
  }

  /** Changes a name's occupancy atomically, then sends the signals that the change calls for. */
  <T> T update(String name, Function<Occupancy, T> change) {
    List<Runnable> signals = new ArrayList<>(0);
    List<T> result = new ArrayList<>(1);
    namespace.occupancies.compute(
        name,
        (key, first) -> {
          Occupancy occupancy = new Occupancy(first);
          result.add(change.apply(occupancy));
          signals.addAll(occupancy.signals);
          return occupancy.first();
        });
    if (!signals.isEmpty()) {
      send(signals);
    }
    return result.get(0);
  }

  Set<String> namesInUse() {
    return namespace.occupancies.keySet();
  }

  /**
   * A woken reader wakes the next, so nested signals wait their turn or the stack would overflow.
   */
  private static void send(List<Runnable> signals) {
    Queue<Runnable> queue = unsent.get();
    if (queue != null) {
      queue.addAll(signals);
      return;
    }
    queue = new ArrayDeque<>(signals);
    unsent.set(queue);
    try {
      for (Runnable signal; (signal = queue.poll()) != null; ) {
        signal.run();
      }
    } finally {
      unsent.remove();
    }
  }

  @Override
  public String description() {
    return "local: (this JVM only)";
  }

  @Override
  public Set<Capability> capabilities() {
    return CAPABILITIES;
  }

  @Override
  public boolean isInProcess() {
    return true;
  }

  @Override
  public Claim claim(ClaimSpec spec, Signals signals) {
    return new LocalClaim(this, spec, signals);
  }

  @Override
  public CompletableFuture<List<Holder>> holders(String name) {
    return completedFuture(update(name, Occupancy::holders));
  }

  @Override
  public CompletableFuture<List<Holder>> holders() {
    return completedFuture(
        namesInUse().stream().flatMap(name -> update(name, Occupancy::holders).stream()).toList());
  }

  @Override
  public CompletableFuture<Boolean> evict(Holder holder) {
    return completedFuture(update(holder.name(), occupancy -> occupancy.evict(holder.grant())));
  }

  @Override
  public CompletableFuture<Boolean> advance(String job, String tick, String caller) {
    Marker ours = new Marker(tick, caller);
    Marker standing =
        namespace.markers.merge(
            job, ours, (old, next) -> old.tick.compareTo(tick) < 0 ? next : old);
    return completedFuture(standing.equals(ours));
  }

  @Override
  public void close() {}
}
