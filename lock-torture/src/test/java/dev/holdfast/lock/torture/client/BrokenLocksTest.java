package dev.holdfast.lock.torture.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.testkit.Direction;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.torture.check.Finding;
import dev.holdfast.lock.torture.check.Rule;
import dev.holdfast.lock.torture.check.Verdict;
import dev.holdfast.lock.torture.client.SimpleLock.Flaw;
import dev.holdfast.lock.torture.client.Witness.Call;
import dev.holdfast.lock.torture.history.Event;
import dev.holdfast.lock.torture.history.History;
import dev.holdfast.lock.torture.history.Kind;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Flawed locks on real servers, recorded and checked as in a torture run. Each fault is also played
 * against the same lock without its flaw, where the checker must find nothing.
 *
 * <p>A flaw shows only if the next step comes within a lease. So the class is not concurrent, which
 * keeps it apart from the JVMs that a torture run starts.
 */
@Timeout(120)
class BrokenLocksTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final Queue<Event> events =
      new ConcurrentLinkedQueue<>(
          List.of(Event.now("run", Kind.START, "", "test", SimpleLock.LEASE.toNanos())));
  private final Witness witness = new Witness("client", events::add);

  /** A holder that watches its lease until it runs out. */
  private record Holder(Lease lease, FutureTask<?> watch) {
    void awaitEnd() throws Exception {
      watch.get();
    }
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @EnumSource(names = {"NONE", "NO_OWNER_CHECK"})
  void aHolderReleasesAfterItsLease(Flaw flaw) throws Exception {
    try (RedisServer server = RedisServer.start()) {
      SimpleLock lock = lockOn(flaw, server.port());
      Holder late = acquire(lock);
      Holder second = acquire(lock);
      late.lease.close();
      acquire(lock).awaitEnd();
      second.awaitEnd();
    }
    assertCaughtOnlyIfFlawed(flaw);
  }

  /** Of three masters, each client reaches two. */
  @ParameterizedTest
  @Execution(CONCURRENT)
  @EnumSource(names = {"NONE", "NO_QUARANTINE"})
  void theMasterThatTwoMajoritiesShareRestartsEmpty(Flaw flaw) throws Exception {
    try (RedisServer left = RedisServer.start();
        RedisServer shared = RedisServer.start();
        RedisServer right = RedisServer.start()) {
      Holder first = acquire(lockOn(flaw, left.port(), shared.port()));
      shared.restartEmpty();
      acquire(lockOn(flaw, shared.port(), right.port())).awaitEnd();
      first.awaitEnd();
    }
    assertCaughtOnlyIfFlawed(flaw);
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @EnumSource(names = {"NONE", "VALID_FROM_THE_REPLY"})
  void theReplyToAGrantIsSlow(Flaw flaw) throws Exception {
    try (RedisServer server = RedisServer.start();
        FaultProxy slow = FaultProxy.to(server.port())) {
      acquire(lockOn(flaw, server.port())).awaitEnd();
      slow.delay(Direction.REPLIES, SimpleLock.LEASE.multipliedBy(3).dividedBy(4));
      Holder first = acquire(lockOn(flaw, slow.port()));
      acquire(lockOn(flaw, server.port())).awaitEnd();
      first.awaitEnd();
    }
    assertCaughtOnlyIfFlawed(flaw);
  }

  private static SimpleLock lockOn(Flaw flaw, Integer... ports) {
    return new SimpleLock(Arrays.asList(ports), flaw);
  }

  private Holder acquire(SimpleLock lock) {
    Call call = witness.begin("acquire", PATIENCE);
    Lease lease =
        call.make(
                () -> {
                  Optional<Lease> won = lock.tryAcquire();
                  while (won.isEmpty()) {
                    Thread.sleep(50);
                    won = lock.tryAcquire();
                  }
                  return won;
                })
            .orElseThrow();
    FutureTask<?> watch =
        new FutureTask<>(
            () -> {
              if (call.holds(lease, Kind.EXCLUSIVE, List.of("x"), 0)) {
                call.keep(lease, PATIENCE);
              }
              return null;
            });
    new Thread(watch).start();
    return new Holder(lease, watch);
  }

  private void assertCaughtOnlyIfFlawed(Flaw flaw) {
    assertThat(new Verdict(new History(events)).violations())
        .extracting(Finding::rule)
        .isEqualTo(flaw == Flaw.NONE ? List.of() : List.of(Rule.EXCLUSION));
  }
}
