package dev.holdfast.lock.zookeeper;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Daemons;
import dev.holdfast.lock.spi.Settings;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows a client from session to session, and from opening to the end of its last claim. */
final class Connection {
  private static final Logger log = LoggerFactory.getLogger(Connection.class);
  private static final long SWEEP_MILLIS = 250;

  final Client client;
  final Horizon horizon = new Horizon();
  final Sweeper sweeper = new Sweeper();

  /** The claims that may have a node. */
  final Set<ZooKeeperClaim> claims = ConcurrentHashMap.newKeySet();

  private final Duration timeout;
  private final ScheduledThreadPoolExecutor timer;
  private final AtomicBoolean awaitsHeartbeat = new AtomicBoolean();
  private final Watcher sessionWatcher = this::onSessionEvent;
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private volatile Session session;

  private Connection(Client client, Duration timeout) {
    this.client = client;
    this.timeout = timeout;
    this.session = new Session(client, client.handle());
    this.timer =
        new ScheduledThreadPoolExecutor(
            1, Daemons.named("holdfast-zookeeper"), new ThreadPoolExecutor.DiscardPolicy());
    if (client.isOurs) {
      horizon.connectsAfter(client.madeAt);
    }
  }

  static Connection open(Client client, Settings settings) {
    Connection connection = new Connection(client, settings.timeout());
    try {
      connection.connect(settings);
      return connection;
    } catch (RuntimeException e) {
      connection.timer.execute(connection::stop);
      throw e;
    }
  }

  private void connect(Settings settings) {
    long deadline = System.nanoTime() + timeout.toNanos();
    try {
      if (!client.curator().blockUntilConnected((int) timeout.toMillis(), MILLISECONDS)) {
        throw new TimeoutException();
      }
      Code code = heartbeat().get(deadline - System.nanoTime(), NANOSECONDS);
      if (code == Code.NONODE) {
        throw new LockConfigurationException(
            "The chroot %s does not exist in %s. Create that node, or correct the address."
                .formatted(client.chroot(), description()));
      }
      if (code != Code.OK && code != Code.NOAUTH) {
        throw new ExecutionException(Errors.of(code, "/"));
      }
    } catch (TimeoutException | ExecutionException e) {
      throw new LockUnavailableException(
          "No answer from %s within %d ms. Check the address and that a majority of servers is up, or raise the option 'timeout'."
              .formatted(description(), timeout.toMillis()),
          e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LockUnavailableException("Interrupted while connecting to " + description(), e);
    }
    Duration agreed = session.timeout();
    if (!agreed.equals(settings.lease())
        && (client.isOurs || settings.option("lease").isPresent())) {
      log.warn(
          "The session timeout in {} is {} ms, not the lease of {} ms. A killed process frees its locks after the session timeout.",
          description(),
          agreed.toMillis(),
          settings.lease().toMillis());
    }
    repeat(Math.max(agreed.toMillis() / Horizon.HEARTBEATS, 1), this::beatUnlessWaiting);
    repeat(SWEEP_MILLIS, this::sweep);
  }

  private void sweep() {
    Session current = session;
    current.retireIdle(false, sweeper);
    if (client.isConnected()) {
      var unused = sweeper.sweep(current);
    }
  }

  private void repeat(long millis, Runnable task) {
    var unused = timer.scheduleWithFixedDelay(task, millis, millis, MILLISECONDS);
  }

  String description() {
    return "ZooKeeper at " + client.address;
  }

  /** Returns the current session, connected or not. */
  Session session() {
    Session known = session;
    return known.isAlive() ? known : nextSession();
  }

  private Session nextSession() {
    ZooKeeper handle = client.handle();
    synchronized (this) {
      if (!session.isAlive() && handle.getState().isAlive()) {
        session.retireIdle(true, sweeper);
        session = new Session(client, handle);
      }
      return session;
    }
  }

  private void beatUnlessWaiting() {
    if (awaitsHeartbeat.compareAndSet(false, true)) {
      // Grants depend on heartbeats, and a handle that is shutting down can drop a callback.
      var unused =
          heartbeat()
              .orTimeout(timeout.toNanos(), NANOSECONDS)
              .whenComplete((code, failure) -> awaitsHeartbeat.set(false));
    }
  }

  /** Gives the {@link Horizon} its facts, and keeps a watcher in place to hear the session end. */
  private CompletableFuture<Code> heartbeat() {
    long sentAt = System.nanoTime();
    CompletableFuture<Code> answer = new CompletableFuture<>();
    try {
      session()
          .zooKeeper
          .exists(
              "/",
              sessionWatcher,
              (rc, path, context, stat) -> {
                switch (Code.get(rc)) {
                  case CONNECTIONLOSS, SESSIONEXPIRED -> horizon.connectsAfter(sentAt);
                  case OK, NONODE, NOAUTH -> horizon.answered(sentAt, System.nanoTime());
                  default -> {}
                }
                answer.complete(Code.get(rc));
              },
              null);
    } catch (LockUnavailableException e) {
      answer.completeExceptionally(e);
    }
    return answer;
  }

  private void onSessionEvent(WatchedEvent event) {
    switch (event.getState()) {
      case Expired, Closed -> claims.forEach(ZooKeeperClaim::checkSession);
      default -> {}
    }
  }

  /**
   * Ends each claim when the time that it was promised runs out, and stops after the last. Closing
   * the session now would free them at once, and leaving an application's open would keep them.
   */
  void close() {
    long lastEnd = 0;
    for (ZooKeeperClaim claim : claims) {
      long timeLeft = claim.promisedNanos();
      lastEnd = Math.max(lastEnd, timeLeft);
      after(timeLeft, () -> end(claim));
    }
    after(0, this::stopIfDone);
    if (client.isOurs) {
      after(lastEnd + timeout.toNanos(), this::stop);
    }
    if (lastEnd == 0) {
      stopped.completeOnTimeout(null, timeout.toNanos(), NANOSECONDS).join();
    }
  }

  private void end(ZooKeeperClaim claim) {
    var unused =
        claim
            .release()
            .whenComplete(
                (released, failure) -> {
                  if (failure != null && client.isRunning()) {
                    after(MILLISECONDS.toNanos(SWEEP_MILLIS), () -> end(claim));
                  } else {
                    claims.remove(claim);
                    after(0, this::stopIfDone);
                  }
                });
  }

  private void stopIfDone() {
    if (claims.isEmpty()) {
      session.retireIdle(true, sweeper);
      var unused = sweeper.sweep(session).whenComplete((swept, failure) -> after(0, this::stop));
    }
  }

  private void stop() {
    try {
      client.close();
      if (!client.isOurs) {
        session.zooKeeper.removeWatches(
            "/", sessionWatcher, Watcher.WatcherType.Data, true, (rc, path, context) -> {}, null);
      }
    } finally {
      timer.shutdownNow();
      stopped.complete(null);
    }
  }

  private void after(long nanos, Runnable task) {
    var unused = timer.schedule(task, nanos, NANOSECONDS);
  }
}
