package dev.holdfast.lock.hazelcast;

import static com.hazelcast.client.config.ClientConnectionStrategyConfig.ReconnectMode.ASYNC;
import static com.hazelcast.core.LifecycleEvent.LifecycleState.CLIENT_CONNECTED;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.hazelcast.client.HazelcastClient;
import com.hazelcast.client.config.ClientConfig;
import com.hazelcast.client.impl.management.ClientConnectionProcessListener;
import com.hazelcast.cluster.Address;
import com.hazelcast.config.ListenerConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.LifecycleListener;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.spi.LockUrl;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A way into a cluster.
 *
 * @param isOurs whether the instance is to be shut down with the store
 */
record Connection(HazelcastInstance instance, String description, boolean isOurs) {
  static final int USUAL_PORT = 5701;

  private enum Outcome {
    CONNECTED,
    TURNED_AWAY,
    SILENT
  }

  static Connection over(HazelcastInstance instance) {
    return new Connection(instance, "Hazelcast instance '" + instance.getName() + "'", false);
  }

  /** Starts a client that fails within the timeout at first, and later reconnects for ever. */
  static Connection open(LockUrl url) {
    if (url.user().isPresent() || url.password().isPresent()) {
      throw new LockConfigurationException(
          "A hazelcast URL takes no user or password. For credentials, pass your own client to HazelcastLocks.over.");
    }
    if (!url.path().isEmpty()) {
      throw new LockConfigurationException(
          "A hazelcast URL takes no path. Name the cluster like hazelcast://host:5701?cluster=dev.");
    }
    String cluster = url.settings().allowOnly("cluster").option("cluster").orElse("dev");
    if (cluster.isBlank()) {
      throw new LockConfigurationException(
          "The option 'cluster' is empty. Give the cluster's name.");
    }
    List<String> addresses = url.addresses(USUAL_PORT);
    String description = "Hazelcast at " + String.join(",", addresses);
    Duration timeout = url.settings().timeout();

    ClientConfig config = config(addresses, cluster, timeout);
    CompletableFuture<Outcome> first = watch(config);
    HazelcastInstance client = HazelcastClient.newHazelcastClient(config);
    Outcome outcome =
        first.completeOnTimeout(Outcome.SILENT, timeout.toNanos(), NANOSECONDS).join();
    if (outcome == Outcome.CONNECTED) {
      return new Connection(client, description, true);
    }
    client.shutdown();
    throw failure(outcome, description, cluster, timeout);
  }

  private static LockException failure(
      Outcome outcome, String description, String cluster, Duration timeout) {
    return outcome == Outcome.TURNED_AWAY
        ? new LockConfigurationException(
            "%s refused a client of the cluster '%s'. Put the members' cluster name in the URL, as ?cluster=NAME."
                .formatted(description, cluster))
        : new LockUnavailableException(
            "Cannot reach %s: no member answered in %d ms. Check the address, and that a member is running."
                .formatted(description, timeout.toMillis()));
  }

  static ClientConfig config(List<String> addresses, String cluster, Duration timeout) {
    long silence = Math.max(5_000, 2 * timeout.toMillis());
    ClientConfig config =
        new ClientConfig()
            .setClusterName(cluster)
            // Or each write would stall until the client had connected to the backup's member too.
            .setBackupAckToClientEnabled(false)
            .setProperty("hazelcast.logging.type", "slf4j")
            .setProperty("hazelcast.client.heartbeat.interval", "1000")
            .setProperty("hazelcast.client.heartbeat.timeout", Long.toString(silence))
            .setProperty(
                "hazelcast.client.invocation.timeout.seconds",
                Long.toString(timeout.toSeconds() + 1))
            .setProperty("hazelcast.client.invocation.retry.pause.millis", "100")

            // Replies only wake a waiting thread, which the I/O thread may as well do itself.
            .setProperty("hazelcast.client.response.thread.count", "0")
            .setProperty("hazelcast.client.event.thread.count", "1");
    config.getMetricsConfig().setEnabled(false);
    config
        .getNetworkConfig()
        .setAddresses(addresses)
        // One silent address must leave time for the others.
        .setConnectionTimeout((int) Math.max(1, timeout.toMillis() / addresses.size()))
        .getAutoDetectionConfig()
        .setEnabled(false);
    config
        .getConnectionStrategyConfig()
        .setAsyncStart(true)
        .setReconnectMode(ASYNC)
        .getConnectionRetryConfig()
        .setClusterConnectTimeoutMillis(-1)
        .setInitialBackoffMillis(50)
        .setMultiplier(1.5)
        .setMaxBackoffMillis(500);
    return config;
  }

  private static CompletableFuture<Outcome> watch(ClientConfig config) {
    CompletableFuture<Outcome> outcome = new CompletableFuture<>();
    LifecycleListener onConnect =
        event -> {
          if (event.getState() == CLIENT_CONNECTED) {
            outcome.complete(Outcome.CONNECTED);
          }
        };
    // Hazelcast's public API does not tell a wrong cluster name from a member that is down.
    ClientConnectionProcessListener onRefusal =
        new ClientConnectionProcessListener() {
          @Override
          public void credentialsFailed(Address member) {
            outcome.complete(Outcome.TURNED_AWAY);
          }
        };
    config.addListenerConfig(new ListenerConfig(onConnect));
    config.addListenerConfig(new ListenerConfig(onRefusal));
    return outcome;
  }
}
