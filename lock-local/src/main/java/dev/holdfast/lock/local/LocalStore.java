package dev.holdfast.lock.local;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.core.spi.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Function;

/**
 * A view of the JVM's one table of names, so that all {@code local:} factories exclude each other.
 */
final class LocalStore implements Store {
  private static final Set<Capability> CAPABILITIES = Set.of(Capability.values());

  private record Key(String namespace, String name) {}

  private record Marker(String tick, String caller) {}

  private static final ConcurrentMap<Key, Occupancy> occupancies = new ConcurrentHashMap<>();
  private static final ConcurrentMap<Key, Marker> markers = new ConcurrentHashMap<>();

  private final String namespace;

  LocalStore(String namespace) {
    this.namespace = namespace;
  }

  /** Changes a name's occupancy atomically, then sends the signals that the change calls for. */
  <T> T update(String name, Function<Occupancy, T> change) {
    List<Runnable> signals = new ArrayList<>(0);
    List<T> result = new ArrayList<>(1);
    occupancies.compute(
        new Key(namespace, name),
        (key, known) -> {
          Occupancy occupancy = known == null ? new Occupancy() : known;
          result.add(change.apply(occupancy));
          occupancy.moveSignalsTo(signals);
          return occupancy.isEmpty() ? null : occupancy;
        });
    signals.forEach(Runnable::run);
    return result.get(0);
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
        occupancies.keySet().stream()
            .filter(key -> key.namespace.equals(namespace))
            .flatMap(key -> update(key.name, Occupancy::holders).stream())
            .toList());
  }

  @Override
  public CompletableFuture<Boolean> evict(Holder holder) {
    return completedFuture(update(holder.name(), occupancy -> occupancy.evict(holder.grant())));
  }

  @Override
  public CompletableFuture<Boolean> advance(String job, String tick, String caller) {
    Marker ours = new Marker(tick, caller);
    Marker standing =
        markers.merge(
            new Key(namespace, job),
            ours,
            (old, next) -> old.tick.compareTo(tick) < 0 ? next : old);
    return completedFuture(standing.equals(ours));
  }

  @Override
  public void close() {
    // Expiry is noticed only when a name is touched, which an abandoned one may never be again.
    for (Holder holder : holders().join()) {
      CompletableFuture.delayedExecutor(
              holder.timeLeft().toMillis() + 1, MILLISECONDS, Runnable::run)
          .execute(() -> update(holder.name(), Occupancy::holders));
    }
  }
}
