package dev.holdfast.lock.core;

import static dev.holdfast.lock.core.PuppetStore.last;
import static dev.holdfast.lock.core.PuppetTest.LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.core.PuppetStore.PuppetClaim;
import dev.holdfast.lock.core.spi.Access;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Store;
import dev.holdfast.lock.spi.Settings;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jetbrains.lincheck.Lincheck;
import org.junit.jupiter.api.Test;

/**
 * Lincheck runs each race under many interleavings, those with the fewest thread switches first.
 * {@code -Dholdfast.interleavings} sets how many.
 */
class RaceTest {
  private static final int INTERLEAVINGS = Integer.getInteger("holdfast.interleavings", 100);
  private static final Settings SETTINGS = Settings.parse("lease=9s");

  /** One factory's view of one name. */
  private static final class Client {
    final ManualScheduler clock = new ManualScheduler();
    final Requester lock;

    Client(Store store) {
      Context context = new Context(store, SETTINGS, clock);
      Terms terms = Terms.of(Access.EXCLUSIVE, LockOptions.defaults(), context.lease);
      lock = new Requester(context, List.of("raced"), terms);
    }

    CompletableFuture<Lease> ask() {
      return lock.acquireAsync(LONG);
    }
  }

  private static void explore(Runnable scenario) {
    Lincheck.runConcurrentTest(INTERLEAVINGS, scenario);
  }

  private static void race(Runnable one, Runnable other) {
    List<Thread> threads = List.of(new Thread(one), new Thread(other));
    threads.forEach(Thread::start);
    try {
      for (Thread thread : threads) {
        thread.join();
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static boolean holds(CompletableFuture<Lease> asked) {
    return asked.isDone() && asked.join().isValid();
  }

  private static void close(CompletableFuture<Lease> asked) {
    var unused = asked.getNow(null).closeAsync();
  }

  @Test
  void releaseAgainstRenewal() {
    explore(
        () -> {
          PuppetStore store = new PuppetStore();
          Client client = new Client(store);
          CompletableFuture<Lease> asked = client.ask();
          PuppetClaim claim = last(store.claims);
          claim.grant();
          client.clock.advanceMillis(2_999);
          race(
              () -> {
                client.clock.advanceMillis(1);
                claim.renewals.forEach(renewal -> renewal.complete(claim.spec.timeToLive()));
              },
              () -> close(asked));
          assertFalse(holds(asked));
          assertFalse(claim.renewedAfterRelease);
          assertEquals(1, claim.releases.size());
          last(claim.releases).complete(Release.DONE);
          assertEquals(0, client.clock.alarmsSet());
        });
  }

  @Test
  void cancelAgainstGrant() {
    explore(
        () -> {
          PuppetStore store = new PuppetStore();
          CompletableFuture<Lease> asked = new Client(store).ask();
          PuppetClaim claim = last(store.claims);
          race(claim::grant, () -> asked.cancel(false));
          assertTrue(asked.isCancelled() || holds(asked));
          assertEquals(asked.isCancelled() ? 1 : 0, claim.releases.size());
        });
  }

  @Test
  void handOverAgainstLoss() {
    explore(
        () -> {
          PuppetStore store = new PuppetStore();
          Client client = new Client(store);
          CompletableFuture<Lease> first = client.ask();
          CompletableFuture<Lease> second = client.ask();
          PuppetClaim claim = last(store.claims);
          claim.grant();
          AtomicReference<CompletableFuture<Void>> closed = new AtomicReference<>();
          race(() -> claim.signals.lost("evicted"), () -> closed.set(first.join().closeAsync()));
          assertFalse(holds(first) || holds(second));
          assertEquals(1, claim.releases.size());
          last(claim.releases).complete(Release.DONE);
          boolean handedOver = second.isDone();
          assertEquals(!handedOver, closed.get().isCompletedExceptionally());
          assertEquals(handedOver ? 1 : 2, store.claims.size());
        });
  }

  @Test
  void idleCleanUpAgainstAcquire() {
    explore(
        () -> {
          OneNameStore store = new OneNameStore(false);
          Client client = new Client(store);
          releaseAgainstAcquire(store, client, client);
        });
  }

  @Test
  void bareReleaseAgainstPin() {
    explore(
        () -> {
          OneNameStore store = new OneNameStore(true);
          releaseAgainstAcquire(store, new Client(store), new Client(store));
        });
  }

  private static void releaseAgainstAcquire(OneNameStore store, Client leaving, Client coming) {
    CompletableFuture<Lease> first = leaving.ask();
    AtomicReference<CompletableFuture<Lease>> second = new AtomicReference<>();
    race(() -> second.set(coming.ask()), () -> close(first));
    assertFalse(holds(first));
    assertTrue(holds(second.get()));
    close(second.get());
    assertTrue(store.isEmpty());
    assertEquals(0, leaving.clock.alarmsSet() + coming.clock.alarmsSet());
  }

  @Test
  void threadsReentryAgainstPin() {
    explore(
        () -> {
          OneNameStore store = new OneNameStore(true);
          Client client = new Client(store);
          Lock lock =
              new EngineLock(
                  client.lock.context,
                  "raced",
                  client.lock.terms,
                  ThreadLocal.withInitial(ThreadHolds::new));
          AtomicReference<List<Boolean>> held = new AtomicReference<>();

          race(
              () -> {
                boolean entered = lock.tryLock();
                boolean reentered = lock.tryLock();
                lock.unlock();
                boolean inside = lock.isHeldByCurrentThread();
                lock.unlock();
                held.set(List.of(entered && reentered, inside, lock.isHeldByCurrentThread()));
              },
              () -> BareSlots.reveal(BareSlots.slotOf("raced")));

          assertEquals(List.of(true, true, false), held.get());
          assertTrue(store.isEmpty());
        });
  }

  @Test
  void bareHoldAgainstPin() {
    explore(
        () -> {
          OneNameStore store = new OneNameStore(true);
          Client client = new Client(store);
          AtomicReference<CompletableFuture<Lease>> first = new AtomicReference<>();
          race(() -> BareSlots.reveal(BareSlots.slotOf("raced")), () -> first.set(client.ask()));
          CompletableFuture<Lease> second = new Client(store).ask();
          assertTrue(holds(first.get()));
          assertFalse(second.isDone());
          close(first.get());
          assertTrue(holds(second));
          close(second);
          assertTrue(store.isEmpty());
        });
  }
}
