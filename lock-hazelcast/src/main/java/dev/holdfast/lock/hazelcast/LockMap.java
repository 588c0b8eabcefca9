package dev.holdfast.lock.hazelcast;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.hazelcast.cluster.Member;
import com.hazelcast.core.EntryView;
import com.hazelcast.core.IndeterminateOperationStateException;
import com.hazelcast.map.IMap;
import com.hazelcast.partition.PartitionService;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The map's single steps, each of which blocks. Times are in milliseconds.
 *
 * <p>Reads use {@code getEntryView}, which unlike {@code get} is never served by a near cache or a
 * backup. Hazelcast may resend a write when a member dies, so a swap that seems to have failed may
 * have been made: callers go by what the entry holds afterwards.
 */
final class LockMap {
  static final String NAME = "holdfast";
  private static final String BEATS = "beat/";

  /** Hazelcast rounds an expiry down to the second. */
  private static final long ROUNDING = SECONDS.toMillis(1);

  /** After this long Hazelcast by default stops waiting for the backups, and reports success. */
  private static final long BACKUP_PATIENCE = SECONDS.toNanos(5);

  private final IMap<Object, Object> map;
  private final PartitionService partitions;
  private final Watchdog watchdog;
  private final Consumer<String> deleteLater;

  LockMap(
      IMap<Object, Object> map,
      PartitionService partitions,
      Watchdog watchdog,
      Consumer<String> deleteLater) {
    this.map = map;
    this.partitions = partitions;
    this.watchdog = watchdog;
    this.deleteLater = deleteLater;
  }

  private @Nullable EntryView<Object, Object> view(String key) {
    return watchdog.<@Nullable EntryView<Object, Object>>call(() -> map.getEntryView(key));
  }

  Roster read(String key) {
    EntryView<Object, Object> entry = view(key);
    return Roster.parse(entry == null ? null : entry.getValue());
  }

  /** Returns {@code next} itself if the swap was made, and otherwise what is there. */
  Roster swap(String key, Roster expected, Roster next) {
    if (expected.isEmpty()) {

      Object found = backedUp(() -> map.putIfAbsent(key, next.text(), lifeOf(next), MILLISECONDS));
      return found == null ? next : Roster.parse(found);
    }
    boolean swapped = next.isEmpty() ? remove(key, expected) : replace(key, expected, next);
    return swapped ? next : read(key);
  }

  /** Returns the time to live of a roster's entry, where zero is for ever. */
  static long lifeOf(Roster roster) {
    return roster.isLone() ? roster.tickets().get(0).timeToLive() + ROUNDING : 0;
  }

  boolean replace(String key, Roster expected, Roster next) {
    return backedUp(() -> map.replace(key, expected.text(), next.text()));
  }

  boolean remove(String key, Roster expected) {
    return watchdog.call(() -> map.remove(key, expected.text()));
  }

  void startBeat(String key, Ticket ticket, long timeToLive) {
    backedUp(() -> map.put(beatKey(key, ticket), "", timeToLive + ROUNDING, MILLISECONDS));
  }

  /** Starts another claim's beat, unless that claim has done so, to last at least this long. */
  void lendBeat(String key, Ticket ticket, long timeToLive) {
    lendBeatExactly(key, ticket, timeToLive + ROUNDING);
  }

  /** As {@link #lendBeat}, to last as long as the lone roster, and not at all if that has gone. */
  boolean lendBeatUntilExpiry(String key, Ticket ticket) {
    EntryView<Object, Object> entry = view(key);
    if (entry == null || !Roster.lone(ticket).text().equals(entry.getValue())) {
      return false;
    }
    long left = entry.getExpirationTime() - memberTime(key);
    if (left > 0) {
      // Another member's seconds begin at other moments, so it may round down by one more.
      lendBeatExactly(key, ticket, shareMember(key, beatKey(key, ticket)) ? left : left + ROUNDING);
    }
    return left > 0;
  }

  private boolean shareMember(String key, String otherKey) {
    Member owner = partitions.getPartition(key).getOwner();
    return owner != null && owner.equals(partitions.getPartition(otherKey).getOwner());
  }

  private void lendBeatExactly(String key, Ticket ticket, long life) {
    backedUp(() -> map.putIfAbsent(beatKey(key, ticket), "", life, MILLISECONDS));
  }

  /** Returns a whole second that has begun on the key's member. No call gives it directly. */
  private long memberTime(String key) {
    int partition = partitions.getPartition(key).getPartitionId();
    String stem = "clock/" + UUID.randomUUID() + "/";
    String probe =
        IntStream.iterate(0, i -> i + 1)
            .mapToObj(i -> stem + i)
            .filter(candidate -> partitions.getPartition(candidate).getPartitionId() == partition)
            .findFirst()
            .orElseThrow();
    watchdog.<@Nullable Object>call(() -> map.put(probe, "", 1, MINUTES));
    EntryView<Object, Object> entry = view(probe);
    deleteLater.accept(probe);
    if (entry == null) {
      throw new IndeterminateOperationStateException(
          "Hazelcast lost an entry that it had just stored");
    }
    return entry.getExpirationTime() - entry.getTtl();
  }

  /** Sets a beat's time to live, and says whether the beat was still there. */
  boolean extendBeat(String key, Ticket ticket, long timeToLive) {
    return backedUp(() -> map.setTtl(beatKey(key, ticket), timeToLive + ROUNDING, MILLISECONDS));
  }

  /** Returns when a beat ends, by its member's clock, or empty if it has ended. */
  OptionalLong beatEnd(String key, Ticket ticket) {
    EntryView<Object, Object> beat = view(beatKey(key, ticket));
    return beat == null ? OptionalLong.empty() : OptionalLong.of(beat.getExpirationTime());
  }

  /** Does not wait, since the beat of a ticket that has left stands in nobody's way. */
  void endBeat(String key, Ticket ticket) {
    deleteLater.accept(beatKey(key, ticket));
  }

  /** Returns the key of the roster that a beat belongs to, or null for any other entry. */
  static @Nullable String rosterOf(Object entryKey) {
    return entryKey instanceof String key && key.startsWith(BEATS)
        ? key.substring(key.indexOf(' ') + 1)
        : null;
  }

  /** Plain text, since clients can disagree on where a {@code PartitionAware} key belongs. */
  private static String beatKey(String key, Ticket ticket) {
    return BEATS + ticket.id() + " " + key;
  }

  /** See {@link dev.holdfast.lock.core.spi.Store#advance}. */
  boolean advance(String key, String tick, String caller) {
    String marker = tick + " " + caller;
    while (true) {
      Object found = backedUp(() -> map.putIfAbsent(key, marker));
      if (found == null) {
        return true;
      }
      // This caller's own marker is written again, since its first write may have missed the
      // backup.
      if (!found.equals(marker) && found.toString().split(" ", 2)[0].compareTo(tick) >= 0) {
        return false;
      }
      if (backedUp(() -> map.replace(key, found, marker))) {
        return true;
      }
    }
  }

  private <T extends @Nullable Object> T backedUp(Supplier<T> write) {
    long start = System.nanoTime();
    T result = watchdog.call(write);
    requireBackedUp(start);
    return result;
  }

  /** A member that is cut off, and has not noticed yet, answers alone after that wait. */
  static void requireBackedUp(long writeStart) {
    if (System.nanoTime() - writeStart >= BACKUP_PATIENCE) {
      throw new IndeterminateOperationStateException(
          "Hazelcast took over five seconds, so the write may not have reached a backup");
    }
  }
}
