package dev.holdfast.lock.redis.wire;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Signals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** A claim on one Redis. Thread-safe. */
public final class RedisClaim implements Claim {
  /** A dead waiter stalls a free lock for this long, unless its place in line was promised. */
  private static final long PLAIN_PLACE_MILLIS = 2_000;

  /** Nothing announces the release of a plain string key. */
  private static final Duration STRING_KEY_POLL = Duration.ofMillis(100);

  private record Listening(Wakeups wakeups, Wakeups.Topic topic) {}

  private final RedisStore store;
  private final ClaimSpec spec;
  private final Signals signals;
  private final long arrival;
  private volatile long number;

  // Guarded by this.
  private @Nullable Operation unanswered;
  private int attemptsInDoubt;
  private boolean leftSomething;

  // Written on the event loop.
  private volatile List<Listening> listening = List.of();
  private volatile boolean released;

  RedisClaim(RedisStore store, ClaimSpec spec, Signals signals, long arrival) {
    this.store = store;
    this.spec = spec;
    this.signals = signals;
    this.arrival = arrival;
  }

  @Override
  public CompletableFuture<Answer> attempt(boolean willWait) {
    String privilege = spec.downgradeOf() instanceof RedisClaim writer ? writer.spec.id() : "";
    return acquire(willWait, privilege, spec.timeToLive());
  }

  /** Attempts ahead of the queue, for a claim that already holds the name on other masters. */
  public CompletableFuture<Answer> refill(Duration timeToLive) {
    return acquire(
        false,
        spec.downgradeOf() instanceof RedisClaim writer && !writer.released
            ? writer.spec.id()
            : "*",
        timeToLive);
  }

  private CompletableFuture<Answer> acquire(
      boolean willWait, String privilege, Duration timeToLive) {
    long lease = store.tuning.settings().lease().toMillis();
    long place = !willWait ? 0 : spec.fair() ? lease : Math.min(lease, PLAIN_PLACE_MILLIS);
    String terms = place + " " + arrival + " " + privilege;
    Operation operation =
        operation(
            Operation.Kind.ACQUIRE, spec.id(), millis(timeToLive), Modes.of(spec.access()), terms);
    CompletableFuture<Answer> answer =
        operation.handle(
            (reply, failure) -> {
              settle(operation, failure == null, willWait || reply instanceof Long);
              if (failure != null) {
                throw new CompletionException(failure);
              }
              return read(reply, willWait, timeToLive, operation.slot);
            });
    var unused = send(operation);
    return answer;
  }

  /** Sends an operation in place of any that still waits, so that repeats build no backlog. */
  private Operation send(Operation operation) {
    synchronized (this) {
      callOffUnanswered();
      unanswered = operation;
      attemptsInDoubt += operation.kind == Operation.Kind.ACQUIRE ? 1 : 0;
    }
    return store.router.send(operation);
  }

  private void callOffUnanswered() {
    if (unanswered != null && unanswered.callOff() && unanswered.kind == Operation.Kind.ACQUIRE) {
      attemptsInDoubt--;
    }
    unanswered = null;
  }

  private synchronized void settle(Operation operation, boolean answered, boolean leaves) {
    if (operation.kind == Operation.Kind.ACQUIRE && (answered || operation.callOff())) {
      attemptsInDoubt--;
    }
    leftSomething |= answered && leaves;
    if (operation.equals(unanswered)) {
      unanswered = null;
    }
  }

  /** Runs on the event loop, since it is attached before the operation is sent. */
  private Answer read(Object reply, boolean willWait, Duration timeToLive, int slot) {
    if (reply instanceof Long granted) {
      number = granted;
      stopListening();
      return new Answer.Granted(timeToLive);
    }
    List<?> refusal = (List<?>) reply;
    Duration changesIn = Duration.ofMillis((Long) refusal.get(0));
    Object origin = refusal.size() == 1 ? "" : refusal.get(4);
    if (willWait) {
      listen(slot, origin);
    }
    return new Answer.Busy(
        refusal.size() == 1 ? null : Modes.holder(spec.name(), refusal),
        origin.equals("string") && changesIn.compareTo(STRING_KEY_POLL) > 0
            ? STRING_KEY_POLL
            : changesIn);
  }

  private void listen(int slot, Object blocker) {
    Lane lane = store.router.laneOf(slot);
    if (lane == null) {
      return;
    }
    List<Listening> wanted = new ArrayList<>(2);
    wanted.add(
        new Listening(
            lane.wakeups, new Wakeups.Topic(Keyspace.wakeChannel(spec.id()), true, false)));
    boolean readWrite = blocker.equals("rwlock") && store.keys.usesReadWriteChannels();
    if (readWrite || blocker.equals("redisson")) {
      String channel = store.keys.redissonChannel(spec.name(), readWrite);
      boolean sharded = store.topology.isSharded();
      if (!sharded || Keyspace.slotOf(channel) == slot) {
        wanted.add(new Listening(lane.wakeups, new Wakeups.Topic(channel, false, sharded)));
      }
    }
    wanted.forEach(each -> each.wakeups.listen(each.topic, spec.id(), signals));
    listenOnlyTo(wanted);
    if (released) {
      stopListening();
    }
  }

  private void stopListening() {
    if (!listening.isEmpty()) {
      listenOnlyTo(List.of());
    }
  }

  private void listenOnlyTo(List<Listening> wanted) {
    for (Listening old : listening) {
      if (!wanted.contains(old)) {
        old.wakeups.forget(old.topic, spec.id());
      }
    }
    listening = wanted;
  }

  @Override
  public CompletableFuture<Duration> renew(Duration timeToLive) {
    Operation operation = operation(Operation.Kind.RENEW, spec.id(), millis(timeToLive));
    return send(operation)
        .thenApply(
            held -> {
              settle(operation, true, true);
              return held.equals(1L) ? timeToLive : Duration.ZERO;
            });
  }

  @Override
  public CompletableFuture<Long> number() {
    return completedFuture(number);
  }

  /** Makes the server's later numbers exceed this one. False if the claim does not hold there. */
  public CompletableFuture<Boolean> confirm(long agreed) {
    Operation operation = operation(Operation.Kind.CONFIRM, spec.id(), Long.toString(agreed));
    return store.router.send(operation).thenApply(held -> held.equals(1L));
  }

  /** Calls off what is not yet sent, and says whether anything can have reached the server. */
  public boolean leave() {
    released = true;
    if (!listening.isEmpty()) {
      store.topology.loop().execute(this::stopListening);
    }
    synchronized (this) {
      callOffUnanswered();
      return leftSomething || attemptsInDoubt > 0;
    }
  }

  @Override
  public CompletableFuture<Release> release() {
    if (!leave()) {
      return completedFuture(Release.ABSENT);
    }
    Operation operation = operation(Operation.Kind.RELEASE, spec.id(), Modes.of(spec.access()));
    CompletableFuture<Release> outcome = operation.thenApply(held -> outcome(held.equals(1L)));
    var unused = send(operation);
    return outcome;
  }

  /** Runs with the reply, so an attempt that is still in doubt may land after the release. */
  private synchronized Release outcome(boolean held) {
    boolean grantWasLost = number != 0 && !held;
    return attemptsInDoubt > 0 && !grantWasLost
        ? Release.UNSETTLED
        : held ? Release.DONE : Release.ABSENT;
  }

  private Operation operation(Operation.Kind kind, String... arguments) {
    return store.operation(kind, spec.name(), arguments);
  }

  private static String millis(Duration timeToLive) {
    return Long.toString(timeToLive.toMillis());
  }
}
