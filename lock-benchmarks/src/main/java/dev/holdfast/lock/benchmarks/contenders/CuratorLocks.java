package dev.holdfast.lock.benchmarks.contenders;

import dev.holdfast.lock.spi.LockUrl;
import java.util.function.Function;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessLock;
import org.apache.curator.framework.recipes.locks.InterProcessMultiLock;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.InterProcessReadWriteLock;
import org.apache.curator.framework.recipes.locks.InterProcessSemaphoreV2;
import org.apache.curator.framework.recipes.locks.Lease;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Curator's recipes, with the retry policy that its guide starts from. */
final class CuratorLocks implements Client {
  private final CuratorFramework curator;

  CuratorLocks(String text) {
    LockUrl url = LockUrl.parse(text);
    String chroot = url.path().isEmpty() ? "" : "/" + url.path();
    curator =
        CuratorFrameworkFactory.builder()
            .connectString(String.join(",", url.addresses(2181)) + chroot)
            .retryPolicy(new ExponentialBackoffRetry(1000, 3))
            // Tracking would lead the client round the proxy that adds the delay.
            .ensembleTracker(false)
            .build();
    curator.start();
  }

  @Override
  public Cycle cycle(Operation operation) {
    return switch (operation) {
      case LOCK, FAIR -> locking(name -> new InterProcessMutex(curator, path(name)));
      case READ -> locking(name -> new InterProcessReadWriteLock(curator, path(name)).readLock());
      case WRITE -> locking(name -> new InterProcessReadWriteLock(curator, path(name)).writeLock());
      case SEMAPHORE -> this::withPermit;
      case MULTI, MULTI_LARGE ->
          locking(
              name ->
                  new InterProcessMultiLock(
                      curator,
                      operation.namesUnder(name).stream().map(CuratorLocks::path).toList()));
      default -> throw Cycles.unsupported(operation);
    };
  }

  private static Cycle locking(Function<String, InterProcessLock> lookup) {
    return Cycles.of(lookup, InterProcessLock::acquire, InterProcessLock::release);
  }

  private void withPermit(String name, Runnable guarded) throws Exception {
    try (Lease unused =
        new InterProcessSemaphoreV2(curator, path(name), Operation.PERMITS).acquire()) {
      guarded.run();
    }
  }

  private static String path(String name) {
    return "/" + NAMESPACE + "curator/" + name;
  }

  @Override
  public void close() {
    curator.close();
  }
}
