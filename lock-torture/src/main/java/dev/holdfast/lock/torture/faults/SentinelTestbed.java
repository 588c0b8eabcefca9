package dev.holdfast.lock.torture.faults;

import static dev.holdfast.lock.testkit.Polling.awaitServers;

import dev.holdfast.lock.testkit.RedisNode;
import dev.holdfast.lock.testkit.RedisSentinels;
import dev.holdfast.lock.torture.client.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A master, two replicas and three Sentinels. */
final class SentinelTestbed implements Testbed {
  private static final int REPLICAS = 2;

  private final RedisSentinels redis = RedisSentinels.start(REPLICAS, RedisTestbed.REPLICATED);
  private final int acknowledging;
  private final Forgetting forgetting;
  private Runnable onceHealthy = () -> {};

  SentinelTestbed(boolean allAcknowledge, Forgetting forgetting) {
    acknowledging = allAcknowledge ? REPLICAS : 1;
    this.forgetting = forgetting;
  }

  @Override
  public String description() {
    return "sentinel: %d replicas, replicas=%d".formatted(REPLICAS, acknowledging);
  }

  @Override
  public String url(int slot) {
    return redis.url() + "&replicas=" + acknowledging + "&" + Terms.OPTIONS;
  }

  @Override
  public List<Fault> faults() {
    List<Fault> masterLives =
        new ArrayList<>(Fault.ofNetwork("master", random -> redis.master().proxy()));
    masterLives.add(Fault.pause("master", random -> redis.master().server()));
    masterLives.add(
        new Fault(
            "failover",
            random -> {
              redis.failOver();
              return () -> {};
            }));
    List<Fault> faults = new ArrayList<>();
    masterLives.forEach(
        fault -> faults.add(acknowledging == REPLICAS ? fault : mayLeaveTwoMasters(fault)));
    faults.add(Fault.kill("master", random -> redis.master().server()));
    faults.add(Fault.pause("replica", random -> replica(random).server()));
    faults.add(Fault.kill("sentinel", random -> Fault.pick(redis.seeds(), random).server()));
    faults.add(
        new Fault(
            "restart-empty",
            random -> {
              long since = System.nanoTime();
              redis.master().server().restartEmpty();
              // The replicas copy the empty master, unless one of them is promoted first.
              onceHealthy = () -> forgetting.everything("restart-empty", since, Terms.NAMES);
              return () -> {};
            }));
    return faults;
  }

  private RedisNode replica(Random random) {
    RedisNode master = redis.master();
    return Fault.pick(redis.nodes().stream().filter(node -> !node.equals(master)).toList(), random);
  }

  /** A replaced master that still runs can be acknowledged by the replica that was not promoted. */
  private Fault mayLeaveTwoMasters(Fault fault) {
    return new Fault(
        fault.name(),
        random -> {
          long since = System.nanoTime();
          RedisNode old = redis.master();
          onceHealthy =
              () -> {
                if (!redis.master().equals(old)) {
                  forgetting.everything("failover of a live master", since, Terms.NAMES);
                }
              };
          return fault.strike().begin(random);
        });
  }

  @Override
  public void awaitHealthy() {
    awaitServers(
        "the Sentinels to agree",
        () ->
            redis.seeds().stream().allMatch(this::isAtRest)
                && redis.master().replicasOnline() == REPLICAS);
    onceHealthy.run();
    onceHealthy = () -> {};
  }

  private boolean isAtRest(RedisNode sentinel) {
    String view = sentinel.text("SENTINEL", "MASTER", RedisSentinels.MASTER_NAME);
    return view.contains("flags, master, ")
        && view.contains("port, " + redis.master().port() + ",");
  }

  @Override
  public void close() {
    redis.close();
  }
}
