package dev.holdfast.lock.torture.faults;

import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.testkit.RedisSetup;
import dev.holdfast.lock.torture.client.Terms;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One Redis that saves every write, so that only an empty restart makes it forget. */
final class RedisTestbed implements Testbed {
  /** Processes die here and the machine does not, so a write is safe without waiting for a disk. */
  private static final String[] DURABLE = {"appendonly yes", "appendfsync no"};

  static final RedisSetup REPLICATED =
      RedisSetup.PLAIN
          .withProxies()
          .withFailureTimeout(Duration.ofMillis(1_500))
          .withConfig(DURABLE);

  private final RedisServer server = RedisServer.start(DURABLE);
  private final Links links = new Links(List.of(server.port()));
  private final Forgetting forgetting;

  RedisTestbed(Forgetting forgetting) {
    this.forgetting = forgetting;
  }

  @Override
  public String description() {
    return "redis: one server";
  }

  @Override
  public String url(int slot) {
    return links.url("redis", slot);
  }

  @Override
  public List<Fault> faults() {
    List<Fault> faults = new ArrayList<>(Fault.ofNetwork("client", links::ofAClient));
    faults.add(Fault.pause("server", random -> server));
    faults.add(Fault.kill("server", random -> server));
    faults.add(
        new Fault(
            "restart-empty",
            random -> {
              long since = System.nanoTime();
              server.restartEmpty();
              forgetting.everything("restart-empty", since, Terms.NAMES);
              return () -> {};
            }));
    return faults;
  }

  @Override
  public void close() {
    links.close();
    server.close();
  }
}
