package dev.holdfast.lock.hazelcast;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.EntryEvent;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.map.listener.EntryExpiredListener;
import com.hazelcast.map.listener.EntryUpdatedListener;
import com.hazelcast.query.Predicate;
import com.hazelcast.query.Predicates;
import dev.holdfast.lock.Capability;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Failures;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.core.spi.Store;
import dev.holdfast.lock.spi.Settings;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One namespace of one cluster. */
final class HazelcastStore implements Store {
  private static final Logger LOG = LoggerFactory.getLogger(HazelcastStore.class);
  private static final String LOCKS = "lock/";
  private static final String JOBS = "job/";

  /** Three of the engine's rechecks, so that a dead waiter is soon out of the way. */
  private static final long LONGEST_PLACE_MILLIS = 3_000;

  private final Connection connection;
  private final Settings settings;
  private final InstantSource clock;
  private final Lanes lanes;
  private final Watchdog watchdog;
  private final IMap<Object, Object> map;
  private final LockMap lockMap;
  private final @Nullable DirectCalls direct;
  private final Map<String, Signals> waiters = new ConcurrentHashMap<>();
  private final List<UUID> listeners = new CopyOnWriteArrayList<>();

  /** Checks the map and subscribes to it. On failure it closes what {@link #close} would. */
  HazelcastStore(Connection connection, Settings settings, InstantSource clock) {
    this.connection = connection;
    this.settings = settings;
    this.clock = clock;
    this.lanes = new Lanes(settings.timeout());
    // Twice the timeout, since a renewal that is answered late still counts.
    this.watchdog = new Watchdog(settings.timeout().multipliedBy(2));
    try {
      HazelcastInstance instance = connection.instance();
      this.map = await(() -> instance.getMap(LockMap.NAME));
      await(() -> MapCheck.requireFitForLocks(instance, map));
      this.direct = await(() -> Optional.ofNullable(DirectCalls.of(map, watchdog))).orElse(null);
      this.lockMap =
          new LockMap(
              map,
              instance.getPartitionService(),
              watchdog,
              direct == null ? map::deleteAsync : direct::delete);
      await(this::subscribe);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    // No expiry event tells of those who died while nobody was connected.
    inBackground(
        lanes.call(
            UUID.randomUUID().toString(),
            () -> {
              map.keySet(startsWith(Roster.ANCHORED_START))
                  .forEach(key -> removeDead((String) key));
              return true;
            }));
  }

  private void await(Runnable step) {
    await(
        () -> {
          step.run();
          return true;
        });
  }

  private <T> T await(Supplier<T> step) {
    try {
      return withinTimeout(UUID.randomUUID().toString(), step).join();
    } catch (CompletionException e) {
      Throwable cause = Failures.unwrap(e);
      if (cause instanceof LockConfigurationException wrong) {
        throw wrong;
      }
      String why =
          cause instanceof TimeoutException
              ? "no answer in " + settings.timeout().toMillis() + " ms"
              : cause.toString();
      throw new LockUnavailableException("Cannot use " + description() + ": " + why, cause);
    }
  }

  private <T> CompletableFuture<T> withinTimeout(String lane, Supplier<T> step) {
    return lanes.callInTime(lane, step).orTimeout(settings.timeout().toNanos(), NANOSECONDS);
  }

  private void subscribe() {
    EntryUpdatedListener<Object, Object> onUpdate = this::wakeGranted;
    EntryExpiredListener<Object, Object> onExpiry =
        event -> {
          String key = LockMap.rosterOf(event.getKey());
          if (key != null) {
            removeDead(key);
          }
        };
    Predicate<Object, Object> namesThisProcess =
        startsWith(Roster.ANCHORED_START + "%" + HazelcastClaim.ORIGIN);
    listeners.add(map.addEntryListener(onUpdate, namesThisProcess, true));
    listeners.add(map.addEntryListener(onExpiry, false));
  }

  private static Predicate<Object, Object> startsWith(String pattern) {
    return Predicates.and(
        Predicates.instanceOf(String.class), Predicates.like("this", pattern + "%"));
  }

  private void wakeGranted(EntryEvent<Object, Object> update) {
    if (waiters.isEmpty()) {
      return;
    }
    for (Ticket ticket : Roster.parse(update.getValue()).tickets()) {
      Signals waiter = ticket.isGranted() ? waiters.remove(ticket.id()) : null;
      if (waiter != null) {
        waiter.retry();
      }
    }
  }

  private void removeDead(String key) {
    inBackground(lanes.call(key, new RosterEntry(lockMap, clock, key, key)::removeDead));
  }

  private void inBackground(CompletableFuture<Boolean> cleanUp) {
    var unused =
        cleanUp.exceptionally(
            failure -> {
              LOG.debug("Left dead holders in {} for the next user", description(), failure);
              return false;
            });
  }

  Lanes lanes() {
    return lanes;
  }

  @Nullable DirectCalls direct() {
    return direct;
  }

  RosterEntry entry(String name) {
    return new RosterEntry(lockMap, clock, name, key(LOCKS, name));
  }

  /**
   * Hazelcast can be set to choose a partition by what follows an {@code @}. Clients that differed
   * in that setting would each have their own copy of a lock.
   */
  private String key(String kind, String name) {
    return kind + (settings.namespace() + name).replace("%", "%25").replace("@", "%40");
  }

  private String nameOf(String key) {
    String text = key.substring(LOCKS.length()).replace("%40", "@").replace("%25", "%");
    return text.substring(settings.namespace().length());
  }

  /** Returns how long a waiter's place lasts without another attempt. */
  long placeMillis() {
    return Math.min(settings.lease().toMillis(), LONGEST_PLACE_MILLIS);
  }

  Set<Member> members() {
    return connection.instance().getCluster().getMembers();
  }

  /** Signals when this ticket is granted. */
  void listen(Ticket ticket, Signals signals) {
    waiters.put(ticket.id(), signals);
  }

  void stopListening(Ticket ticket) {
    waiters.remove(ticket.id());
  }

  @Override
  public String description() {
    return connection.description();
  }

  @Override
  public Set<Capability> capabilities() {
    return Set.of(Capability.READ_WRITE, Capability.SEMAPHORE);
  }

  @Override
  public Claim claim(ClaimSpec spec, Signals signals) {
    return new HazelcastClaim(this, spec, signals);
  }

  @Override
  public CompletableFuture<List<Holder>> holders(String name) {
    RosterEntry entry = entry(name);
    return lanes.callInTime(entry.key(), () -> entry.holders(entry.read()));
  }

  @Override
  public CompletableFuture<List<Holder>> holders() {
    return withinTimeout(LOCKS, () -> watchdog.call(() -> map.entrySet(startsWith(Roster.START))))
        .thenCompose(this::holdersIn);
  }

  private CompletableFuture<List<Holder>> holdersIn(Set<Map.Entry<Object, Object>> rosters) {
    String prefix = key(LOCKS, "");
    List<Holder> all = new ArrayList<>();
    CompletableFuture<?> last = completedFuture(true);
    for (Map.Entry<Object, Object> found : rosters) {
      if (found.getKey() instanceof String key && key.startsWith(prefix)) {
        RosterEntry entry = entry(nameOf(key));
        Roster roster = Roster.parse(found.getValue());
        last =
            last.thenCompose(done -> withinTimeout(LOCKS, () -> all.addAll(entry.holders(roster))));
      }
    }
    return last.thenApply(done -> all);
  }

  @Override
  public CompletableFuture<Boolean> evict(Holder holder) {
    RosterEntry entry = entry(holder.name());
    return lanes.callInTime(entry.key(), () -> entry.evict(holder.grant()));
  }

  @Override
  public CompletableFuture<Boolean> advance(String job, String tick, String caller) {
    String key = key(JOBS, job);
    return lanes.callInTime(key, () -> lockMap.advance(key, tick, caller));
  }

  @Override
  public void close() {
    try {
      if (connection.isOurs()) {
        connection.instance().shutdown();
      } else if (!listeners.isEmpty()) {
        await(() -> listeners.forEach(map::removeEntryListener));
      }
    } catch (LockUnavailableException e) {
      LOG.debug("Left listeners on {}", description(), e);
    } finally {
      lanes.close();
      watchdog.close();
    }
  }
}
