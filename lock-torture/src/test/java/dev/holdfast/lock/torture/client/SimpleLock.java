package dev.holdfast.lock.torture.client;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.testkit.RespConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** The textbook lock on a majority of Redis servers, with no renewal and perhaps with a flaw. */
record SimpleLock(List<Integer> ports, Flaw flaw) {
  static final Duration LEASE = Duration.ofSeconds(2);

  private static final Duration DRIFT = Duration.ofMillis(50);
  private static final String TAKE =
      """
      local uptime = tonumber(redis.call('INFO', 'server'):match('uptime_in_seconds:(%d+)'))
      return uptime >= tonumber(ARGV[3]) and redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2])
      """;
  private static final String RELEASE =
      "return (ARGV[1] == 'anyone' or redis.call('GET', KEYS[1]) == ARGV[1]) and redis.call('DEL', KEYS[1])";

  enum Flaw {
    NONE,
    NO_OWNER_CHECK,
    NO_QUARANTINE,
    VALID_FROM_THE_REPLY
  }

  /** Wins if every server that this client can reach agrees. */
  Optional<Lease> tryAcquire() {
    String owner = UUID.randomUUID().toString();
    long quarantine = flaw == Flaw.NO_QUARANTINE ? 0 : LEASE.toSeconds() + 2;
    long sent = System.nanoTime();
    if (onEach(TAKE, owner, "" + LEASE.toMillis(), "" + quarantine) < ports.size()) {
      onEach(RELEASE, owner);
      return Optional.empty();
    }
    long from = flaw == Flaw.VALID_FROM_THE_REPLY ? System.nanoTime() : sent;
    return Optional.of(new Held(owner, from + LEASE.minus(DRIFT).toNanos()));
  }

  private long onEach(String script, String... arguments) {
    List<String> command = new ArrayList<>(List.of("EVAL", script, "1", "x"));
    command.addAll(List.of(arguments));
    return ports.stream()
        .filter(
            port -> {
              try (RespConnection server = new RespConnection(port)) {
                return server.call(command.toArray(String[]::new)) != null;
              }
            })
        .count();
  }

  private final class Held implements Lease {
    private final String owner;
    private final long end;
    private volatile boolean closed;

    Held(String owner, long end) {
      this.owner = owner;
      this.end = end;
    }

    @Override
    public boolean isValid() {
      return !closed && System.nanoTime() - end < 0;
    }

    @Override
    public void close() {
      closed = true;
      onEach(RELEASE, flaw == Flaw.NO_OWNER_CHECK ? "anyone" : owner);
    }

    @Override
    public long fencingToken() {
      throw new UnsupportedOperationException();
    }

    @Override
    public long fencingToken(String name) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void onLost(Runnable action) {
      throw new UnsupportedOperationException();
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
      throw new UnsupportedOperationException();
    }
  }
}
