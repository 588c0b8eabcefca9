package dev.holdfast.lock.redlock;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.redis.wire.ServerFacts;
import dev.holdfast.lock.redis.wire.Startup;
import dev.holdfast.lock.redis.wire.Topology;
import dev.holdfast.lock.spi.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** The voters of one factory. */
final class Masters implements AutoCloseable {
  private static final long QUARANTINE_MARGIN = SECONDS.toNanos(1);

  final List<Master> all;
  final int majority;
  final Settings settings;
  final String description;
  private final Runnable onClose;

  Masters(List<Topology> servers, Settings settings, Runnable onClose) {
    this.all = servers.stream().map(server -> new Master(server, settings, this::admit)).toList();
    this.majority = all.size() / 2 + 1;
    this.settings = settings;
    this.description =
        all.stream()
            .map(master -> master.address)
            .collect(Collectors.joining(",", "redlock://", ""));
    this.onClose = onClose;
  }

  void connect() {
    Startup.requireAnswers(
        description,
        all.stream().flatMap(master -> master.store.connect().stream()).toList(),
        majority);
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

  /** Says whether so many noes leave no majority to be had. */
  boolean vetoes(int noes) {
    return noes > all.size() - majority;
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

  @Override
  public void close() {
    all.forEach(master -> master.store.close());
    onClose.run();
  }
}
