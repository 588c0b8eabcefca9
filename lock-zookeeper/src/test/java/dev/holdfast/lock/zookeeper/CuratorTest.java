package dev.holdfast.lock.zookeeper;

import static dev.holdfast.lock.testkit.Polling.await;
import static dev.holdfast.lock.zookeeper.Servers.INSPECTOR;
import static dev.holdfast.lock.zookeeper.Servers.SHARED;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.junit.jupiter.api.Test;

/** Sharing paths with Curator's own mutex, and with nodes that are no locks. */
class CuratorTest extends ZooKeeperTestBase {
  private final CuratorFramework client = curator(SHARED.connectString());
  private final LockFactory locks =
      closing(ZooKeeperLocks.over(client.usingNamespace(namespace), "timeout=20s&namespace="));

  @Test
  void eachExcludesAndWakesTheOther() throws Exception {
    String name = "订单:" + "42".repeat(100);
    InterProcessMutex mutex = new InterProcessMutex(INSPECTOR, root + "/" + name);
    mutex.acquire();
    assertThat(locks.get(name).tryLock()).isFalse();
    assertThat(locks.holders()).extracting(Holder::name).containsExactly(name);
    CompletableFuture<Lease> reader = locks.readWrite(name).readLock().acquireAsync(PATIENCE);
    await().until(() -> tickets(name).size() == 2);
    assertThat(reader).isNotDone();

    mutex.release();
    Lease lease = reader.get(30, SECONDS);
    assertThat(mutex.acquire(200, MILLISECONDS)).isFalse();
    lease.close();
    assertThat(mutex.acquire(30, SECONDS)).isTrue();
    mutex.release();
  }

  @Test
  void theyNeverOverlapUnderContention() throws Exception {
    AtomicInteger inside = new AtomicInteger();
    Runnable work =
        () -> {
          assertThat(inside.incrementAndGet()).isOne();
          LockSupport.parkNanos(200_000);
          inside.decrementAndGet();
        };
    InterProcessMutex mutex = new InterProcessMutex(INSPECTOR, root + "/n");
    FutureTask<Integer> theirs =
        new FutureTask<>(
            () -> {
              for (int i = 0; i < 40; i++) {
                mutex.acquire();
                work.run();
                mutex.release();
              }
              return 40;
            });
    new Thread(theirs).start();
    do {
      Lease lease = locks.get("n").acquire(PATIENCE);
      work.run();
      lease.close();
    } while (!theirs.isDone());
    assertThat(theirs.get()).isEqualTo(40);
  }

  @Test
  void aDowngradedReaderKeepsAQueuedMutexOut() throws Exception {
    Lock write = locks.readWrite("n").writeLock();
    Lock read = locks.readWrite("n").readLock();
    assertThat(write.tryLock()).isTrue();
    InterProcessMutex mutex = new InterProcessMutex(curator(SHARED.connectString()), root + "/n");
    FutureTask<Boolean> theirs = new FutureTask<>(() -> mutex.acquire(30, SECONDS));
    new Thread(theirs).start();
    await().until(() -> tickets("n").size() == 2);

    assertThat(read.tryLock()).isTrue();
    write.unlock();
    await().during(Duration.ofMillis(300)).until(() -> !theirs.isDone());
    read.unlock();
    assertThat(theirs.get()).isTrue();
  }

  @Test
  void anApplicationsNodesAreNeitherLocksNorDeleted() throws Exception {
    INSPECTOR.create().creatingParentsIfNeeded().forPath(root + "/config/db");
    INSPECTOR.create().forPath(root + "/leaf");
    assertThatThrownBy(() -> locks.get("config").acquire(PATIENCE))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("'db'");
    for (String name : List.of("leaf", "ours")) {
      locks.get(name).acquire(PATIENCE).close();
    }
    assertThat(locks.holders()).isEmpty();
    await().until(() -> !Servers.nodesBelow(root).contains(root + "/ours"));
    assertThat(Servers.nodesBelow(root))
        .containsExactlyInAnyOrder(root + "/config", root + "/config/db", root + "/leaf");
  }
}
