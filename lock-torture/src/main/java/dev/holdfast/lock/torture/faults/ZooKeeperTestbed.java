package dev.holdfast.lock.torture.faults;

import dev.holdfast.lock.testkit.Direction;
import dev.holdfast.lock.testkit.Network;
import dev.holdfast.lock.testkit.zookeeper.ZooKeeperEnsemble;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;

/** An ensemble of three, in this JVM, that keeps its data. Nothing is an excuse. */
final class ZooKeeperTestbed implements Testbed {
  private static final List<Integer> SERVERS = IntStream.range(0, 3).boxed().toList();

  static {
    // Servers die here and the machine does not, so a write is safe without waiting for a disk.
    System.setProperty("zookeeper.forceSync", "no");
  }

  private final ZooKeeperEnsemble ensemble = ZooKeeperEnsemble.start(SERVERS.size());
  private final Links links = new Links(SERVERS.stream().map(ensemble::port).toList());

  @Override
  public String description() {
    return "zookeeper: " + SERVERS.size() + " servers";
  }

  @Override
  public String url(int slot) {
    return links.url("zookeeper", slot);
  }

  @Override
  public List<Fault> faults() {
    List<Fault> faults = new ArrayList<>(Fault.ofNetwork("client", links::ofAClient));
    faults.addAll(Fault.ofNetwork("follower", random -> ensemble.uplink(follower(random))));
    faults.add(kill("kill-leader", random -> List.of(ensemble.leader())));
    faults.add(kill("kill-follower", random -> List.of(follower(random))));
    faults.add(kill("kill-ensemble", random -> SERVERS));
    faults.add(
        new Fault(
            "partition-leader",
            random -> {
              Network uplinks = Network.of(SERVERS.stream().map(ensemble::uplink).toList());
              uplinks.hold(Direction.BOTH);
              return uplinks::heal;
            }));
    return faults;
  }

  private int follower(Random random) {
    return (ensemble.leader() + random.nextInt(1, SERVERS.size())) % SERVERS.size();
  }

  private Fault kill(String name, Function<Random, List<Integer>> choose) {
    return new Fault(
        name,
        random -> {
          List<Integer> victims = choose.apply(random);
          victims.forEach(ensemble::kill);
          return () -> victims.forEach(ensemble::restart);
        });
  }

  @Override
  public void awaitHealthy() {
    ensemble.awaitServing();
  }

  @Override
  public void close() {
    links.close();
    ensemble.close();
  }
}
