package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Waits.PATIENCE;
import static dev.holdfast.lock.testkit.contract.Waits.SLACK;
import static dev.holdfast.lock.testkit.contract.Waits.eventually;
import static dev.holdfast.lock.testkit.contract.Waits.results;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import dev.holdfast.lock.Acquirable;
import dev.holdfast.lock.Capability;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.LockKind;
import dev.holdfast.lock.testkit.LockProcess;
import dev.holdfast.lock.testkit.Network;
import dev.holdfast.lock.testkit.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** One test's namespace, and the clients, holds, threads and processes that end with the test. */
final class Scenario implements AutoCloseable {
  /** The {@code timeout} of clients that a test cuts off or closes. */
  static final Duration TIMEOUT = Duration.ofSeconds(2);

  private static final Duration GENEROUS_TIMEOUT = Duration.ofSeconds(10);

  interface Case<T> {
    void run(T value) throws Exception;
  }

  interface KindCase {
    void run(LockKind kind, String name) throws Exception;
  }

  interface RaceCase {
    void run(LockFactory locks, Style style) throws Exception;
  }

  /** A client behind a network of its own. */
  record Remote(LockFactory locks, Network network) {}

  final Duration shortLease;
  final Duration longLease;
  private final ContractBase backend;
  private final String namespace = "t" + UUID.randomUUID().toString().replace("-", "") + ":";
  private final Resources resources = new Resources();

  Scenario(ContractBase backend) {
    this.backend = backend;
    this.shortLease = backend.shortLease();
    this.longLease = backend.longLease();
  }

  static String join(String url, String options) {
    return url + (url.contains("?") ? "&" : "?") + options;
  }

  private String options(Duration lease, Duration timeout) {
    return "namespace=%s&lease=%s&timeout=%s".formatted(namespace, lease, timeout);
  }

  /** Returns a scenario on the same store in another namespace. */
  Scenario elsewhere() {
    return resources.add(new Scenario(backend));
  }

  /** Opens a client whose holds and calls outlast any hiccup of the machine. */
  LockFactory open() {
    return open(longLease);
  }

  LockFactory open(Duration lease) {
    return open(lease, GENEROUS_TIMEOUT);
  }

  LockFactory open(Duration lease, Duration timeout) {
    return resources.add(LockFactory.open(join(backend.url(), options(lease, timeout))));
  }

  /** Opens a client that has been at work, so that a fault does not meet a cold connection. */
  Remote openRemote(Duration lease) throws InterruptedException {
    Route route = route();
    LockFactory locks = open(route, lease);
    resources.add(route.network()::heal);
    locks.get("warm-up").acquire(PATIENCE).close();
    return new Remote(locks, route.network());
  }

  Route route() {
    Route route = backend.route();
    resources.add(route.network());
    return route;
  }

  LockFactory open(Route route, Duration lease) {
    return resources.add(route.opener().apply(options(lease, TIMEOUT)));
  }

  LockProcess openProcess(Duration lease) {
    return resources.add(LockProcess.open(join(backend.url(), options(lease, GENEROUS_TIMEOUT))));
  }

  /** Takes a lease that is closed when the test ends, if the test has not closed it. */
  Lease hold(Acquirable lock) throws InterruptedException {
    return resources.addLease(lock.acquire(PATIENCE));
  }

  Task start(Task.Work work) {
    Task task = Task.start(work);
    resources.add(task::interrupt);
    return task;
  }

  /** Runs the cases side by side, each on a thread of its own. */
  <T> void each(Collection<T> values, Case<T> test) throws Exception {
    List<Task> tasks = new ArrayList<>();
    for (T value : values) {
      tasks.add(start(() -> run(test, value)));
    }
    results(tasks);
  }

  private static <T> void run(Case<T> test, T value) throws Exception {
    try {
      test.run(value);
    } catch (Exception | AssertionError e) {
      e.addSuppressed(new AssertionError("The case that failed: " + value));
      throw e;
    }
  }

  /** Runs a case in every style on each of two new clients, all side by side. */
  void race(RaceCase test) throws Exception {
    each(List.of(open(), open()), locks -> each(Style.ALL, style -> test.run(locks, style)));
  }

  /** Runs a case for each kind of lock that the backend offers, each with a name of its own. */
  void eachKind(KindCase test) throws Exception {
    each(kinds(), kind -> test.run(kind, kind.name()));
  }

  List<LockKind> kinds() {
    return Stream.of(LockKind.values()).filter(kind -> kind.isOfferedBy(capabilities())).toList();
  }

  Set<Capability> capabilities() {
    return backend.capabilities();
  }

  /** Returns how long a test waits for something that is promised once this much time is up. */
  Duration atExpiryOf(Duration lease) {
    return lease.plus(backend.expiryLag()).plus(SLACK);
  }

  List<String> leftovers() throws Exception {
    return backend.leftovers(namespace);
  }

  void assertNothingLeft() {
    eventually(() -> assertThat(leftovers()).isEmpty());
  }

  @Override
  public void close() {
    // A backend that has deadlocked must fail its test, and not hang the build.
    assertTimeoutPreemptively(PATIENCE, resources::close);
  }
}
