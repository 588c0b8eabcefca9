package dev.holdfast.lock.zookeeper;

import static dev.holdfast.lock.zookeeper.Servers.SHARED;

import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.Resources;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.apache.curator.framework.CuratorFramework;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Gives each test a namespace of its own, and closes what it opened. */
@Execution(ExecutionMode.CONCURRENT)
abstract class ZooKeeperTestBase {
  static final Duration PATIENCE = Duration.ofSeconds(30);

  final String namespace = "test-" + UUID.randomUUID().toString().substring(0, 8);
  final String root = "/" + namespace;
  final String options = "timeout=20s&namespace=" + namespace;
  @AutoClose private final Resources resources = new Resources();

  <T extends AutoCloseable> T closing(T resource) {
    return resources.add(resource);
  }

  LockFactory open() {
    return open(SHARED.connectString(), "");
  }

  LockFactory open(String address, String moreOptions) {
    return closing(LockFactory.open("zookeeper://" + address + "?" + options + "&" + moreOptions));
  }

  CuratorFramework curator(String address) {
    return closing(Servers.start(Servers.curator(address)));
  }

  FaultProxy proxy() {
    return closing(FaultProxy.to(SHARED.port(0)));
  }

  List<String> tickets(String name) {
    return Servers.nodesBelow(root + "/" + name);
  }
}
