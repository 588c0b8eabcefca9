package com.example;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.redis.RedisLocks;
import java.time.Duration;
import java.util.List;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

public class OwnRedisson {
  public static void main(String[] args) throws InterruptedException {
    Config config = Config.fromYAML("singleServerConfig: {address: '" + args[0] + "'}");
    RedissonClient redisson = Redisson.create(config);
    try (LockFactory locks = RedisLocks.over(redisson, "namespace=");
        Lease lease = locks.get("own").acquire(Duration.ofSeconds(15))) {
      redisson.getMap("cart").put("tea", List.of(1, 2));
      System.out.println("RLock: " + redisson.getLock("own").tryLock());
      System.out.println("Reactor: " + redisson.reactive().getMap("cart").get("tea").block());
      System.out.println("RxJava: " + redisson.rxJava().getMap("cart").get("tea").blockingGet());
    } finally {
      redisson.shutdown();
    }
  }
}
