package dev.holdfast.lock.torture.client;

import static dev.holdfast.lock.torture.client.Terms.BOOK;
import static dev.holdfast.lock.torture.client.Terms.FAIR;
import static dev.holdfast.lock.torture.client.Terms.HOT;
import static dev.holdfast.lock.torture.client.Terms.JOB;
import static dev.holdfast.lock.torture.client.Terms.LEASE;
import static dev.holdfast.lock.torture.client.Terms.LEFT;
import static dev.holdfast.lock.torture.client.Terms.LONG;
import static dev.holdfast.lock.torture.client.Terms.PERMITS;
import static dev.holdfast.lock.torture.client.Terms.POOL;
import static dev.holdfast.lock.torture.client.Terms.RIGHT;
import static dev.holdfast.lock.torture.client.Terms.TIMEOUT;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.Acquirable;
import dev.holdfast.lock.Capability;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.ReadWriteLock;
import dev.holdfast.lock.torture.client.Witness.Call;
import dev.holdfast.lock.torture.history.Kind;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** What one thread of a client does. It rests between turns, so that a run needs little CPU. */
final class Workload {
  private static final long TICK_MILLIS = 500;

  interface Resource {
    String ask(String request) throws InterruptedException;
  }

  interface Turn {
    void take(Workload workload) throws InterruptedException;
  }

  record Role(Turn turn, List<String> names) {}

  private record Grant(Call call, Lease lease, Runnable release) {}

  private final LockFactory locks;
  private final Witness witness;
  private final Resource resource;
  private final Random random;
  private boolean hasWaited;

  Workload(LockFactory locks, Witness witness, Resource resource, Random random) {
    this.locks = locks;
    this.witness = witness;
    this.resource = resource;
    this.random = random;
  }

  static List<Role> rolesFor(Set<Capability> capabilities) {
    List<Role> roles = new ArrayList<>();
    roles.addAll(Collections.nCopies(2, new Role(Workload::burst, List.of(HOT))));
    roles.add(new Role(Workload::longHold, List.of(LONG)));
    roles.add(new Role(Workload::severalNames, List.of(LEFT, RIGHT)));
    roles.add(new Role(Workload::readOrWrite, List.of(BOOK)));
    roles.add(new Role(Workload::tick, List.of(JOB)));
    if (capabilities.contains(Capability.FAIR)) {
      roles.add(new Role(Workload::fair, List.of(FAIR)));
    }
    if (capabilities.contains(Capability.SEMAPHORE)) {
      roles.addAll(Collections.nCopies(2, new Role(Workload::permit, List.of(POOL))));
    }
    return roles;
  }

  void play(Role role) throws InterruptedException {
    while (true) {
      role.turn().take(this);
      Thread.sleep(random.nextInt(50, 500));
    }
  }

  /** Short holds in a row, which threads of one JVM hand to each other. */
  private void burst() throws InterruptedException {
    for (int i = 0; i < 3; i++) {
      exclusive(locks.get(HOT), List.of(HOT), oneIn(20) ? upTo(150) : Duration.ZERO);
    }
  }

  /** Holds that need renewal, or that stay until their fixed lease has run out. */
  private void longHold() throws InterruptedException {
    LockOptions options = LockOptions.defaults();
    if (oneIn(4)) {
      options = options.withFixedLease(upTo(1_000).plusMillis(200));
    }
    exclusive(locks.get(LONG, options), List.of(LONG), upTo(LEASE.toMillis() * 3 / 2));
  }

  private void fair() throws InterruptedException {
    exclusive(locks.get(FAIR, LockOptions.defaults().withFair(true)), List.of(FAIR), someTime());
  }

  private void severalNames() throws InterruptedException {
    List<String> names = new ArrayList<>(List.of(LEFT, RIGHT));
    Collections.shuffle(names, random);
    List<String> chosen = names.subList(0, oneIn(3) ? 1 : 2);
    exclusive(locks.all(chosen), chosen, someTime());
  }

  private void readOrWrite() throws InterruptedException {
    ReadWriteLock book = locks.readWrite(BOOK);
    switch (random.nextInt(4)) {
      case 0 -> exclusive(book.writeLock(), List.of(BOOK), someTime());
      case 1 -> shared(downgrade(book), Kind.READ, BOOK, 0);
      default -> shared(anyWay(book.readLock(), BOOK), Kind.READ, BOOK, 0);
    }
  }

  private Optional<Grant> downgrade(ReadWriteLock book) throws InterruptedException {
    Optional<Grant> writer = forThread(book.writeLock(), BOOK);
    if (writer.isEmpty()) {
      return writer;
    }
    update(writer.get(), List.of(BOOK), upTo(50));
    Optional<Grant> reader = forThread(book.readLock(), BOOK);
    release(writer.get());
    return reader;
  }

  private void permit() throws InterruptedException {
    shared(forHandle(locks.semaphore(POOL, PERMITS), POOL), Kind.PERMIT, POOL, PERMITS);
  }

  /** Clients are often late for a tick, and so offer one that has run. */
  private void tick() {
    long tick = System.currentTimeMillis() / TICK_MILLIS - (oneIn(2) ? 0 : random.nextInt(20));
    // It locks, takes the tick and unlocks, and each step has a timeout of its own.
    Call call = witness.begin("runOnce " + JOB, TIMEOUT.multipliedBy(3));
    Runnable work =
        () -> {
          call.end("ok");
          witness.record(Kind.TICK, call.id, JOB, tick);
          try {
            update(
                new Grant(call, locks.get(JOB).currentLease().orElseThrow(), () -> {}),
                List.of(JOB),
                upTo(200));
          } catch (InterruptedException e) {
            throw new IllegalStateException(e);
          }
        };
    call.make(
        () ->
            Optional.of(locks.runOnce(JOB, Instant.ofEpochMilli(tick * TICK_MILLIS), work))
                .filter(ran -> ran));
  }

  private void exclusive(Lock lock, List<String> names, Duration time) throws InterruptedException {
    Optional<Grant> grant = anyWay(lock, String.join("+", names));
    if (grant.isPresent()) {
      update(grant.get(), names, time);
      release(grant.get());
    }
  }

  private void shared(Optional<Grant> taken, Kind mode, String name, int permits)
      throws InterruptedException {
    if (taken.isPresent()) {
      Grant grant = taken.get();
      if (grant.call.holds(grant.lease, mode, List.of(name), permits)) {
        grant.call.keep(grant.lease, someTime());
      }
      release(grant);
    }
  }

  private void update(Grant grant, List<String> names, Duration time) throws InterruptedException {
    if (grant.call.holds(grant.lease, Kind.EXCLUSIVE, names, 0)) {
      for (String name : names) {
        Optional<Long> token = token(grant, name);
        if (token.isPresent() && grant.lease.isValid()) {
          increment(name, token.get());
        }
      }
      grant.call.keep(grant.lease, time);
    }
  }

  /** Zero stands for a backend that has no tokens. */
  private Optional<Long> token(Grant grant, String name) {
    if (!locks.capabilities().contains(Capability.FENCING)) {
      return Optional.of(0L);
    }
    Optional<Long> token =
        witness
            .begin("fencingToken " + name, TIMEOUT)
            .make(() -> Optional.of(grant.lease.fencingToken(name)));
    token.ifPresent(value -> witness.record(Kind.TOKEN, grant.call.id, name, value));
    return token;
  }

  private void increment(String name, long token) throws InterruptedException {
    String[] read = resource.ask("read " + name + " " + token).split(" ", -1);
    resource.ask(
        "write "
            + name
            + " "
            + token
            + " "
            + (Long.parseLong(read[0]) + 1)
            + " "
            + (Long.parseLong(read[1]) + 1));
  }

  private Optional<Grant> anyWay(Lock lock, String name) {
    return oneIn(3) ? forThread(lock, name) : forHandle(lock, name);
  }

  private Optional<Grant> forThread(Lock lock, String name) {
    Duration wait = someWait();
    Call call = begin("tryLock " + name, wait);
    return call.make(
            () ->
                lock.tryLock(wait.toMillis(), MILLISECONDS)
                    ? Optional.of(lock.currentLease().orElseThrow())
                    : Optional.<Lease>empty())
        .map(lease -> new Grant(call, lease, lock::unlock));
  }

  private Optional<Grant> forHandle(Acquirable lock, String name) {
    Duration wait = someWait();
    boolean async = oneIn(2);
    Call call = begin((async ? "acquireAsync " : "tryAcquire ") + name, wait);
    return call.make(
            () ->
                async
                    ? Optional.of(sometimesCancelled(lock.acquireAsync(wait)).get())
                    : lock.tryAcquire(wait))
        .map(lease -> new Grant(call, lease, lease::close));
  }

  private CompletableFuture<Lease> sometimesCancelled(CompletableFuture<Lease> request)
      throws InterruptedException {
    if (oneIn(5)) {
      Thread.sleep(random.nextInt(3));
      request.cancel(false);
    }
    return request;
  }

  private Call begin(String what, Duration wait) {
    return witness.begin(what, Collections.max(List.of(wait, TIMEOUT)));
  }

  private void release(Grant grant) {
    witness
        .begin("release " + grant.call.id, TIMEOUT)
        .make(
            () -> {
              grant.release.run();
              return Optional.of(grant);
            });
  }

  /** The first is long, so that no deadline falls while this JVM is still loading classes. */
  private Duration someWait() {
    if (!hasWaited) {
      hasWaited = true;
      return LEASE.multipliedBy(3);
    }
    return oneIn(5) ? Duration.ZERO : upTo(LEASE.toMillis() * 3 / 2);
  }

  private Duration someTime() {
    return upTo(oneIn(12) ? LEASE.toMillis() : 250);
  }

  private Duration upTo(long millis) {
    return Duration.ofMillis(random.nextLong(millis));
  }

  private boolean oneIn(int chances) {
    return random.nextInt(chances) == 0;
  }
}
