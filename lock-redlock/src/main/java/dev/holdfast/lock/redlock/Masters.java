package dev.holdfast.lock.redlock;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.redis.wire.ServerFacts;
import dev.holdfast.lock.redis.wire.Startup;
import dev.holdfast.lock.redis.wire.Topology;
import dev.holdfast.lock.spi.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** The voters of one factory. */
final class Masters implements AutoCloseable {
  private static final long QUARANTINE_MARGIN = SECONDS.toNanos(1);
  private static final long CLOSING_GRACE_MILLIS = 100;

  final List<Master> all;
  final int majority;
  final Settings settings;
  final String description;

  /** How long an answer that is not asked again waits for a minority that could change it. */
  final long grace;

  final HeadStart headStart = new HeadStart();

  private final Runnable onClose;

  Masters(List<Topology> servers, Settings settings, Runnable onClose) {
    this.all = servers.stream().map(server -> new Master(server, settings, this::admit)).toList();
    this.majority = Tally.majorityOf(all.size());
    this.settings = settings;
    this.description =
        all.stream()
            .map(master -> master.address)
            .collect(Collectors.joining(",", "redlock://", ""));
    this.grace = settings.timeout().toNanos() / 4;
    this.onClose = onClose;
  }

  /** Hears every master out, since a slow one may be the only one to know of a longer lease. */
  void connect() {
    Startup.requireAnswers(description, rollCall(), majority);
  }

  private List<CompletableFuture<?>> rollCall() {
    return all.stream().<CompletableFuture<?>>map(master -> master.store.exchangeLeases()).toList();
  }

  /** One server under two names would have two votes. It is caught whenever the second connects. */
  private synchronized void admit(Master master, ServerFacts facts) {
    for (Master other : all) {
      ServerFacts known = other.facts;
      if (!other.equals(master) && known != null && known.runId().equals(facts.runId())) {
        throw listedTwice(other.address, master.address);
      }
    }
    master.facts = facts;
  }

  static LockConfigurationException listedTwice(String first, String second) {
    return new LockConfigurationException(
        "RedLock needs independent masters, but the same server is listed twice: as %s and as %s."
            .formatted(first, second));
  }

  /** Returns how long a master must have been up: by then, any grant that it forgot has run out. */
  long quarantine() {
    long longest = settings.lease().toNanos();
    for (Master master : all) {
      longest = Math.max(longest, master.store.longestLease().toNanos());
    }
    return longest + QUARANTINE_MARGIN;
  }

  /** Asks every master at once. */
  <T> Poll<T> ask(IntFunction<CompletableFuture<T>> question) {
    List<CompletableFuture<T>> asked = new ArrayList<>(all.size());
    long sentAt = System.nanoTime();
    for (int i = 0; i < all.size(); i++) {
      asked.add(question.apply(i));
    }
    return new Poll<>(this, asked, sentAt);
  }

  /** Runs a short task on an event loop after a delay in nanoseconds. */
  Future<?> schedule(Runnable task, long delay) {
    return all.get(0).store.schedule(task, delay);
  }

  /** Lets the releases that a slower minority still has queued go out, before closing. */
  void drain() {
    CompletableFuture.allOf(rollCall().toArray(CompletableFuture[]::new))
        .exceptionally(failure -> null)
        .completeOnTimeout(null, CLOSING_GRACE_MILLIS, MILLISECONDS)
        .join();
  }

  @Override
  public void close() {
    all.forEach(master -> master.store.close());
    onClose.run();
  }
}
