package dev.holdfast.lock.zookeeper;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.testkit.zookeeper.ZooKeeperEnsemble;
import java.util.ArrayList;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.KeeperException;

/** The standalone server that tests share and never harm, and a client to look into it. */
final class Servers {
  static final ZooKeeperEnsemble SHARED = ZooKeeperEnsemble.start(1);
  static final CuratorFramework INSPECTOR = start(curator(SHARED.connectString()));

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(SHARED::close));
  }

  private Servers() {}

  static CuratorFrameworkFactory.Builder curator(String connectString) {
    return CuratorFrameworkFactory.builder()
        .connectString(connectString)
        .ensembleTracker(false)
        .retryPolicy(new RetryOneTime(10));
  }

  static CuratorFramework start(CuratorFrameworkFactory.Builder builder) {
    CuratorFramework client = builder.build();
    client.start();
    try {
      assertThat(client.blockUntilConnected(30, SECONDS)).isTrue();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    return client;
  }

  /** Returns the paths of all nodes below this one in the shared server. */
  static List<String> nodesBelow(String path) {
    List<String> nodes = new ArrayList<>();
    try {
      for (String child : INSPECTOR.getChildren().forPath(path)) {
        nodes.add(ZKPaths.makePath(path, child));
        nodes.addAll(nodesBelow(ZKPaths.makePath(path, child)));
      }
    } catch (KeeperException.NoNodeException gone) {
      return List.of();
    } catch (Exception e) {
      throw new AssertionError(e);
    }
    return nodes;
  }
}
