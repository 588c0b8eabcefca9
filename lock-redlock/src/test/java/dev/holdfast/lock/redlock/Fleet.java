package dev.holdfast.lock.redlock;

import static dev.holdfast.lock.testkit.Polling.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.Polling;
import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.Resources;
import dev.holdfast.lock.testkit.contract.Route;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Independent masters, and the clients and proxies that end with them. */
final class Fleet implements AutoCloseable {
  /** For what must happen in the end. A passing test never waits this long. */
  static final Duration PATIENCE = Duration.ofSeconds(45);

  /** For a claim with no engine behind it. */
  static final Signals DEAF =
      new Signals() {
        @Override
        public void retry() {}

        @Override
        public void lost(String reason) {}
      };

  final List<RedisServer> masters;
  private final Resources resources = new Resources();

  Fleet(int size) {
    this(IntStream.range(0, size).mapToObj(i -> RedisServer.start()).toList());
  }

  Fleet(List<RedisServer> masters) {
    this.masters = masters;
    masters.forEach(resources::add);
  }

  static String url(Stream<String> addresses) {
    return addresses.collect(joining(",", "redlock://", ""));
  }

  String url() {
    return url(masters.stream().map(RedisServer::address));
  }

  RedisServer master(int index) {
    return masters.get(index);
  }

  /** Opens a client whose calls outlast any hiccup of the machine. */
  LockFactory open(String options) {
    return own(LockFactory.open(url() + "?timeout=10s&" + options));
  }

  LockFactory open(List<FaultProxy> proxies, String options) {
    return own(
        LockFactory.open(
            url(proxies.stream().map(FaultProxy::address)) + "?timeout=10s&" + options));
  }

  List<FaultProxy> proxies() {
    return masters.stream().map(master -> own(FaultProxy.to(master.port()))).toList();
  }

  /** Returns a route for the contract suite, which closes it. The query may be empty. */
  Route route(String query) {
    List<FaultProxy> proxies =
        masters.stream().map(master -> FaultProxy.to(master.port())).toList();
    return Route.of(url(proxies.stream().map(FaultProxy::address)) + query, proxies);
  }

  static Config clientConfig(RedisServer master) {
    Config config = new Config().setNettyThreads(1).setThreads(1);
    config
        .useSingleServer()
        .setAddress(master.url())
        .setTimeout(10_000)
        .setConnectionMinimumIdleSize(1);
    return config;
  }

  RedissonClient client(Config config) {
    RedissonClient client = Redisson.create(config);
    resources.add(client::shutdown);
    return client;
  }

  /**
   * Waits until every client counts every live master's quarantine as over. A first grant shows
   * that for a majority only, since masters that start in different seconds end it a second apart.
   */
  void awaitQuarantine(Duration lease) {
    // A second each for the quarantine's margin, for the uptime's rounding, and for a client that
    // was slow to read the uptime.
    long seconds = lease.toSeconds() + 3;
    for (RedisServer master : masters) {
      Polling.await().until(() -> !master.isAlive() || uptime(master) >= seconds);
    }
  }

  /** Waits for the minority that a grant does not wait for. */
  void awaitOnEveryMaster(String key) {
    eventually(() -> assertThat(masters).allMatch(master -> master.call("EXISTS", key).equals(1L)));
  }

  static long uptime(RedisServer master) {
    return info(master, "uptime_in_seconds:");
  }

  static long calls(RedisServer master, String command) {
    return info(master, "cmdstat_" + command + ":calls=");
  }

  private static long info(RedisServer master, String label) {
    String info = (String) master.call("INFO", "all");
    return Long.parseLong(info.replaceFirst("(?s).*" + label + "(\\d+).*", "$1"));
  }

  static boolean has(RedisServer master, String name) {
    return master.call("EXISTS", "lock:" + name).equals(1L);
  }

  /** Lists what the live masters have for a namespace, but for the counter that all names share. */
  List<String> leftovers(String namespace) {
    return masters.stream()
        .filter(RedisServer::isAlive)
        .flatMap(master -> master.keysAndChannels(namespace).stream())
        .filter(key -> !key.endsWith("counter"))
        .toList();
  }

  <T extends AutoCloseable> T own(T resource) {
    return resources.add(resource);
  }

  @Override
  public void close() {
    resources.close();
  }
}
