package dev.holdfast.lock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;

/**
 * Throwaway {@link RedisServer}s that act as one store: a {@link RedisStandalone}, a {@link
 * RedisSentinels} or a {@link RedisCluster}. Thread-safe.
 */
public abstract class RedisDeployment implements AutoCloseable {
  final RedisSetup setup;
  private final List<RedisNode> nodes = new CopyOnWriteArrayList<>();

  RedisDeployment(RedisSetup setup) {
    this.setup = setup;
  }

  /** Returns the servers that hold data, dead ones too. */
  public List<RedisNode> nodes() {
    return List.copyOf(nodes);
  }

  /** Returns the servers that a client is told of at first. */
  public List<RedisNode> seeds() {
    return nodes();
  }

  /** Returns the master that has this key now. No server may be paused. */
  public abstract RedisNode masterOf(String key);

  /** Returns the lock URL, with the default user's password if there is one. */
  public String url() {
    String password = setup.password();
    return password == null ? urlWith("") : url("", password);
  }

  /** Returns the lock URL for this user, or for the default one if the name is empty. */
  public String url(String user, String password) {
    return urlWith(escape(user) + ":" + escape(password) + "@");
  }

  abstract String urlWith(String credentials);

  /** Returns the keys and subscribed channels, on any server, that have this text in them. */
  public List<String> keysAndChannels(String text) {
    return nodes.stream()
        .flatMap(node -> node.server().keysAndChannels(text).stream())
        .distinct()
        .toList();
  }

  /** Kills every server and deletes its files. */
  @Override
  public void close() {
    nodes.forEach(RedisNode::close);
  }

  String location(String schemeSuffix, String credentials) {
    return (setup.certificate() == null ? "redis" : "rediss")
        + schemeSuffix
        + "://"
        + credentials
        + seeds().stream().map(RedisNode::address).collect(joining(","));
  }

  static String escape(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  RedisNode addNode(IntFunction<List<String>> configForProxyPort) {
    RedisNode node =
        new RedisNode(
            setup,
            RedisServer::start,
            proxyPort -> {
              List<String> config = new ArrayList<>(configForProxyPort.apply(proxyPort));
              config.add("replica-announce-port " + proxyPort);
              if (setup.password() != null) {
                config.add("masterauth \"" + setup.password() + "\"");
              }
              config.addAll(setup.config());
              return config;
            });
    nodes.add(node);
    return node;
  }
}
