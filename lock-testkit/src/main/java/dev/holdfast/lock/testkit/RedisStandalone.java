package dev.holdfast.lock.testkit;

import java.util.List;

/** One server with no replica, for code that treats every {@link RedisDeployment} alike. */
public final class RedisStandalone extends RedisDeployment {
  private RedisStandalone(RedisSetup setup) {
    super(setup);
  }

  /** Starts the server and waits until it answers. */
  public static RedisStandalone start(RedisSetup setup) {
    RedisStandalone deployment = new RedisStandalone(setup);
    deployment.addNode(proxyPort -> List.of());
    return deployment;
  }

  @Override
  public RedisNode masterOf(String key) {
    return nodes().get(0);
  }

  @Override
  String urlWith(String credentials) {
    return location("", credentials);
  }
}
