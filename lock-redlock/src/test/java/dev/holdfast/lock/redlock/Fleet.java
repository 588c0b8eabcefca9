package dev.holdfast.lock.redlock;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.RedisServer;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Independent masters, and the clients and proxies that end with them. */
final class Fleet implements AutoCloseable {
  /** For what must happen in the end. A passing test never waits this long. */
  static final Duration PATIENCE = Duration.ofSeconds(45);

  final List<RedisServer> masters;
  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();

  Fleet(int size) {
    this(IntStream.range(0, size).mapToObj(i -> RedisServer.start()).toList());
  }

  Fleet(List<RedisServer> masters) {
    this.masters = masters;
    masters.forEach(opened::push);
  }

  static String url(Stream<String> addresses) {
    return addresses.collect(joining(",", "redlock://", ""));
  }

  static void eventually(ThrowingRunnable assertion) {
    Awaitility.await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .atMost(PATIENCE)
        .untilAsserted(assertion);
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
    opened.push(client::shutdown);
    return client;
  }

  /** Waits until every master's own count says that its quarantine is over. */
  void awaitQuarantine(Duration lease) {
    for (RedisServer master : masters) {
      Awaitility.await()
          .dontCatchUncaughtExceptions()
          .pollInSameThread()
          .pollDelay(Duration.ZERO)
          .atMost(PATIENCE)
          .until(() -> !master.isAlive() || uptime(master) >= lease.toSeconds() + 3);
    }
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
    opened.push(resource);
    return resource;
  }

  @Override
  public void close() {
    assertAll(opened.stream().map(resource -> resource::close));
  }
}
