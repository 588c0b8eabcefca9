package dev.holdfast.lock.examples.demo;

import static java.util.stream.Collectors.joining;

import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.hazelcast.HazelcastCluster;
import dev.holdfast.lock.testkit.zookeeper.ZooKeeperEnsemble;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Where the sale's lock is kept.
 *
 * @param faults what befalls the servers, by the ticket that is being paid for
 */
record Venue(String description, String url, Map<Integer, Runnable> faults, Runnable stop)
    implements AutoCloseable {
  /** A new RedLock master grants nothing for one lease, and ZooKeeper frees a lock after one. */
  private static final String OPTIONS = "?lease=3s&timeout=10s";

  static Venue local(String description) {
    return new Venue(description, "local:", Map.of(), () -> {});
  }

  static Venue redis() {
    RedisServer server = RedisServer.start();
    return new Venue(
        "Redis at " + server.address(), server.url() + OPTIONS, Map.of(), server::close);
  }

  static Venue redlock() {
    List<RedisServer> masters = Stream.generate(RedisServer::start).limit(5).toList();
    String addresses = masters.stream().map(RedisServer::address).collect(joining(","));
    Runnable kill =
        () -> {
          masters.get(0).kill();
          System.out.println("Killed master 1. Four of five answer.");
        };
    Runnable freeze =
        () -> {
          masters.get(1).pause();
          System.out.println("Froze master 2. Three of five answer.");
        };
    return new Venue(
        "five new Redis masters, which grant nothing for their first 4 s",
        "redlock://" + addresses + OPTIONS,
        Map.of(20, kill, 40, freeze),
        () -> masters.forEach(RedisServer::close));
  }

  static Venue zookeeper() {
    ZooKeeperEnsemble server = ZooKeeperEnsemble.start(1);
    return new Venue(
        "ZooKeeper at " + server.address(0), server.url() + OPTIONS, Map.of(), server::close);
  }

  static Venue hazelcast() {
    HazelcastCluster cluster = HazelcastCluster.start(1);
    return new Venue(
        "Hazelcast at " + cluster.addresses().get(0),
        cluster.url() + OPTIONS,
        Map.of(),
        cluster::close);
  }

  @Override
  public void close() {
    stop.run();
  }
}
