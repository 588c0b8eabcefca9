package dev.holdfast.lock.torture.faults;

import dev.holdfast.lock.testkit.RedisServer;
import dev.holdfast.lock.torture.client.Terms;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Independent masters that save nothing. No restart excuses two holders. */
final class RedLockTestbed implements Testbed {
  private final List<RedisServer> masters;
  private final Links links;
  private final Forgetting forgetting;

  RedLockTestbed(int size, Forgetting forgetting) {
    masters = Stream.generate(RedisServer::start).limit(size).toList();
    links = new Links(masters.stream().map(RedisServer::port).toList());
    this.forgetting = forgetting;
  }

  @Override
  public String description() {
    return "redlock: " + masters.size() + " masters";
  }

  @Override
  public String url(int slot) {
    return links.url("redlock", slot);
  }

  @Override
  public List<Fault> faults() {
    List<Fault> faults = new ArrayList<>(Fault.ofNetwork("client", links::ofAClient));
    faults.addAll(Fault.ofNetwork("links", links::some));
    faults.add(Fault.pause("master", random -> Fault.pick(masters, random)));
    faults.add(Fault.kill("master", random -> Fault.pick(masters, random)));
    faults.add(new Fault("restart-majority-empty", this::restartMajority));
    return faults;
  }

  private Fault.Cure restartMajority(Random random) {
    List<RedisServer> shuffled = new ArrayList<>(masters);
    Collections.shuffle(shuffled, random);
    long since = System.nanoTime();
    shuffled.subList(0, masters.size() / 2 + 1).forEach(RedisServer::restartEmpty);
    forgetting.ticks("restart-majority-empty", since, Terms.NAMES);
    return () -> {};
  }

  @Override
  public void close() {
    links.close();
    masters.forEach(RedisServer::close);
  }
}
