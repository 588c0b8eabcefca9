package dev.holdfast.lock.torture.faults;

import dev.holdfast.lock.testkit.RedisCluster;
import dev.holdfast.lock.testkit.RedisNode;
import dev.holdfast.lock.torture.client.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Three masters with a replica each, which acknowledges every grant: no failover is an excuse. */
final class ClusterTestbed implements Testbed {
  private final RedisCluster redis = RedisCluster.start(1, RedisTestbed.REPLICATED);
  private final Forgetting forgetting;
  private Runnable onceHealthy = () -> {};

  ClusterTestbed(Forgetting forgetting) {
    this.forgetting = forgetting;
  }

  @Override
  public String description() {
    return "cluster: 3 masters with a replica each";
  }

  @Override
  public String url(int slot) {
    return redis.url() + "?" + Terms.OPTIONS;
  }

  @Override
  public List<Fault> faults() {
    List<Fault> faults =
        new ArrayList<>(Fault.ofNetwork("master", random -> master(random).proxy()));
    faults.add(Fault.pause("master", random -> master(random).server()));
    faults.add(Fault.kill("master", random -> master(random).server()));
    faults.add(
        new Fault(
            "failover",
            random -> {
              redis.failOver(master(random));
              return () -> {};
            }));
    faults.add(
        new Fault(
            "migrate-slot",
            random -> {
              RedisCluster.Migration migration =
                  redis.beginMigration(keyOf(Fault.pick(Terms.NAMES, random)));
              if (random.nextBoolean()) {
                migration.moveAll();
              }
              return migration::finish;
            }));
    faults.add(new Fault("restart-empty", this::restartEmpty));
    return faults;
  }

  private Fault.Cure restartEmpty(Random random) {
    RedisNode master = master(random);
    List<String> names =
        Terms.NAMES.stream().filter(name -> redis.masterOf(keyOf(name)).equals(master)).toList();
    long since = System.nanoTime();
    master.server().restartEmpty();
    onceHealthy = () -> forgetting.everything("restart-empty", since, names);
    return () -> {};
  }

  private RedisNode master(Random random) {
    return redis.masterOf(keyOf(Fault.pick(Terms.NAMES, random)));
  }

  private static String keyOf(String name) {
    return "lock:" + name;
  }

  @Override
  public void awaitHealthy() {
    redis.awaitHealthy();
    onceHealthy.run();
    onceHealthy = () -> {};
  }

  @Override
  public void close() {
    redis.close();
  }
}
