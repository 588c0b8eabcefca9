package dev.holdfast.lock.redis;

import dev.holdfast.lock.testkit.RedisCluster;
import dev.holdfast.lock.testkit.RedisDeployment;
import dev.holdfast.lock.testkit.RedisSentinels;
import dev.holdfast.lock.testkit.RedisSetup;
import dev.holdfast.lock.testkit.RedisStandalone;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.redisson.config.BaseMasterSlaveServersConfig;
import org.redisson.config.Config;

/** The ways in which Redis is deployed. */
enum Layout {
  STANDALONE,
  SENTINEL,
  CLUSTER;

  private static final Map<Layout, RedisDeployment> SHARED = new ConcurrentHashMap<>();

  RedisDeployment start(RedisSetup setup) {
    return switch (this) {
      case STANDALONE -> RedisStandalone.start(setup);
      case SENTINEL -> RedisSentinels.start(1, setup);
      case CLUSTER -> RedisCluster.start(1, setup);
    };
  }

  /** Returns servers that no test may harm. They end with the JVM. */
  RedisDeployment shared() {
    return SHARED.computeIfAbsent(this, layout -> start(RedisSetup.PLAIN));
  }

  /** Describes an application's own client, which is Redisson's default but for its size. */
  static Config clientConfig(RedisDeployment redis) {
    String scheme = redis.url().startsWith("rediss") ? "rediss://" : "redis://";
    String[] seeds =
        redis.seeds().stream().map(node -> scheme + node.address()).toArray(String[]::new);
    Config config = new Config().setThreads(2).setNettyThreads(2);
    if (redis instanceof RedisSentinels) {
      shrink(config.useSentinelServers())
          .setMasterName(RedisSentinels.MASTER_NAME)
          .addSentinelAddress(seeds);
    } else if (redis instanceof RedisCluster) {
      shrink(config.useClusterServers()).addNodeAddress(seeds);
    } else {
      config.useSingleServer().setAddress(seeds[0]).setConnectionMinimumIdleSize(1);
    }
    return config;
  }

  private static <C extends BaseMasterSlaveServersConfig<C>> C shrink(C servers) {
    return servers.setMasterConnectionMinimumIdleSize(1).setSlaveConnectionMinimumIdleSize(1);
  }
}
