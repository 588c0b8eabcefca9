package dev.holdfast.lock.benchmarks.servers;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.testkit.RedisCluster;
import dev.holdfast.lock.testkit.RedisDeployment;
import dev.holdfast.lock.testkit.RedisNode;
import dev.holdfast.lock.testkit.RedisSentinels;
import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.RedisSetup;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Redis processes, in any of the arrangements that are measured. */
final class RedisServers implements Servers {
  /** A new master grants nothing for the default lease and a second, and counts whole seconds. */
  private static final Duration QUARANTINE = Duration.ofSeconds(13);

  private static final Pattern COMMANDS = Pattern.compile("total_commands_processed:(\\d+)");

  private final String urlFormat;
  private final List<RedisServer> listed;
  private final List<RedisServer> storing;
  private final Runnable stop;
  private long readyAt = System.nanoTime();
  private boolean frozen;

  private RedisServers(
      String urlFormat, List<RedisServer> listed, List<RedisServer> storing, Runnable stop) {
    this.urlFormat = urlFormat;
    this.listed = listed;
    this.storing = storing;
    this.stop = stop;
  }

  static Servers standalone() {
    return independent("redis://%s", 1);
  }

  static Servers redLock() {
    RedisServers masters = independent("redlock://%s", 5);
    masters.readyAt += QUARANTINE.toNanos();
    return masters;
  }

  static Servers sentinel() {
    return of(
        "redis-sentinel://%s?master=" + RedisSentinels.MASTER_NAME,
        RedisSentinels.start(1, RedisSetup.PLAIN));
  }

  static Servers cluster() {
    return of("redis-cluster://%s", RedisCluster.start(1, RedisSetup.PLAIN));
  }

  private static Servers of(String urlFormat, RedisDeployment deployment) {
    return new RedisServers(
        urlFormat,
        deployment.seeds().stream().map(RedisNode::server).toList(),
        deployment.nodes().stream().map(RedisNode::server).toList(),
        deployment::close);
  }

  private static RedisServers independent(String urlFormat, int count) {
    List<RedisServer> servers = Stream.generate(RedisServer::start).limit(count).toList();
    return new RedisServers(urlFormat, servers, servers, () -> servers.forEach(RedisServer::close));
  }

  @Override
  public List<Integer> ports() {
    return listed.stream().map(RedisServer::port).toList();
  }

  @Override
  public String url(String addresses) {
    return urlFormat.formatted(addresses);
  }

  @Override
  public List<Long> pids() {
    return storing.stream().map(RedisServer::pid).toList();
  }

  @Override
  public synchronized long commands() {
    return storing.stream().skip(frozen ? 1 : 0).mapToLong(RedisServers::commands).sum();
  }

  private static long commands(RedisServer server) {
    Matcher total = COMMANDS.matcher(String.valueOf(server.call("INFO", "stats")));
    return Long.parseLong(total.results().findFirst().orElseThrow().group(1));
  }

  @Override
  public void awaitReady() throws InterruptedException {
    NANOSECONDS.sleep(readyAt - System.nanoTime());
  }

  /** Picks the first master, which is the worst one for a client that asks them in order. */
  @Override
  public synchronized void setFrozen(boolean frozen) {
    if (frozen) {
      storing.get(0).pause();
    } else if (this.frozen) {
      storing.get(0).resume();
    }
    this.frozen = frozen;
  }

  @Override
  public void close() {
    stop.run();
  }
}
