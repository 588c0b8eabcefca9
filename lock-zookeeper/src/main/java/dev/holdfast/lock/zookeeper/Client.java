package dev.holdfast.lock.zookeeper;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.spi.LockUrl;
import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.imps.CuratorFrameworkState;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.common.PathUtils;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.proto.CreateRequest;

/** A Curator client, built from a URL or supplied by the application. */
final class Client {
  static final int USUAL_PORT = 2181;

  /** Listing many thousand names takes more than the default, and servers set no limit on it. */
  private static final int LARGEST_REPLY = 64 << 20;

  final boolean isOurs;

  /** The client's Curator namespace as a path, or empty. */
  final String base;

  final String address;

  /** A {@link System#nanoTime} before the client began to connect, if it is ours. */
  final long madeAt = System.nanoTime();

  private final CuratorFramework curator;
  private final CuratorFramework withoutNamespace;

  private Client(CuratorFramework curator, boolean isOurs) {
    if (isOurs) {
      curator.start();
    }
    this.curator = curator;
    this.isOurs = isOurs;
    this.withoutNamespace = curator.usingNamespace(null);
    this.base = curator.getNamespace().isEmpty() ? "" : "/" + curator.getNamespace();
    this.address = curator.getZookeeperClient().getCurrentConnectionString();
  }

  static Client to(LockUrl url) {
    if (url.user().isPresent() || url.password().isPresent()) {
      throw new LockConfigurationException(
          "A ZooKeeper URL takes no user or password. Pass a CuratorFramework with your"
              + " authorization and ACLs to ZooKeeperLocks.over.");
    }
    ZKClientConfig config = new ZKClientConfig();
    config.setProperty(ZKClientConfig.JUTE_MAXBUFFER, Integer.toString(LARGEST_REPLY));
    return new Client(
        CuratorFrameworkFactory.builder()
            .connectString(String.join(",", url.addresses(USUAL_PORT)) + chroot(url))
            .sessionTimeoutMs((int) url.settings().lease().toMillis())
            // Unused here, but Curator warns where its default exceeds the session timeout.
            .connectionTimeoutMs((int) url.settings().lease().toMillis())
            .retryPolicy(new RetryNTimes(0, 0))
            // The servers' own view of their addresses is wrong behind NAT or a proxy.
            .ensembleTracker(false)
            .zkClientConfig(config)
            .build(),
        true);
  }

  private static String chroot(LockUrl url) {
    try {
      PathUtils.validatePath("/" + url.path());
      return url.path().isEmpty() ? "" : "/" + url.path();
    } catch (IllegalArgumentException e) {
      throw new LockConfigurationException(
          "The chroot in the lock URL is no ZooKeeper path. " + e.getMessage(), e);
    }
  }

  static Client over(CuratorFramework curator) {
    if (curator.getState() != CuratorFrameworkState.STARTED) {
      throw new LockConfigurationException(
          "The CuratorFramework is not running. Pass one that is started and not yet closed.");
    }
    return new Client(curator, false);
  }

  /** Returns the chroot, or empty. */
  String chroot() {
    return address.replaceFirst("^[^/]*", "").replaceFirst("^/$", "");
  }

  CuratorFramework curator() {
    return curator;
  }

  boolean isRunning() {
    return curator.getState() == CuratorFrameworkState.STARTED;
  }

  boolean isConnected() {
    return curator.getZookeeperClient().isConnected();
  }

  /** Returns the handle of the current session, connected or not. */
  ZooKeeper handle() {
    try {
      return curator.getZookeeperClient().getZooKeeper();
    } catch (Exception e) {
      throw new LockUnavailableException("the Curator client has no session: " + e.getMessage(), e);
    }
  }

  /** Returns the ACL that the client would give a new node. */
  List<ACL> aclFor(String path) {
    if (isOurs) {
      return ZooDefs.Ids.OPEN_ACL_UNSAFE;
    }
    try {
      // Curator shows its ACLProvider only through the operations that it builds.
      var create = withoutNamespace.transactionOp().create().forPath(path).get();
      return ((CreateRequest) create.toRequestRecord()).getAcl();
    } catch (Exception e) {
      throw new LockConfigurationException("The Curator client gives no ACL for " + path, e);
    }
  }

  void close() {
    if (isOurs) {
      curator.close();
    }
  }
}
