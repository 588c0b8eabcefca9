package dev.holdfast.lock.torture.faults;

import dev.holdfast.lock.testkit.Direction;
import dev.holdfast.lock.testkit.Network;
import dev.holdfast.lock.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** One way in which a client, a server or a network fails for a while. */
public record Fault(String name, Strike strike) {
  /** Begins a fault. */
  public interface Strike {
    /** Chooses a victim, strikes it, and returns what ends the fault. */
    Cure begin(Random random) throws InterruptedException;
  }

  /** Ends a fault. */
  public interface Cure {
    /** Undoes the fault. The store may need time after that. */
    void apply() throws InterruptedException;
  }

  /** Returns one of the choices. */
  public static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Returns every fault of a network, named after what it leads to. */
  static List<Fault> ofNetwork(String place, Function<Random, Network> choose) {
    List<Direction> ways = List.of(Direction.values());
    return List.of(
        on(
            "delay-" + place,
            choose,
            (network, random) ->
                network.delay(pick(ways, random), Duration.ofMillis(random.nextInt(20, 900)))),
        on("partition-" + place, choose, (network, random) -> network.hold(pick(ways, random))),
        on("drop-" + place, choose, (network, random) -> network.drop(pick(ways, random))),
        on(
            "reset-" + place,
            choose,
            (network, random) -> {
              if (random.nextBoolean()) {
                network.cut();
              } else {
                network.refuse();
              }
            }));
  }

  private static Fault on(
      String name, Function<Random, Network> choose, BiConsumer<Network, Random> harm) {
    return new Fault(
        name,
        random -> {
          Network network = choose.apply(random);
          harm.accept(network, random);
          return network::heal;
        });
  }

  static Fault pause(String place, Function<Random, RedisServer> choose) {
    return new Fault(
        "pause-" + place,
        random -> {
          RedisServer server = choose.apply(random);
          server.pause();
          return server::resume;
        });
  }

  /** The server comes back with whatever it had saved. */
  static Fault kill(String place, Function<Random, RedisServer> choose) {
    return new Fault(
        "kill-" + place,
        random -> {
          RedisServer server = choose.apply(random);
          server.kill();
          return server::restart;
        });
  }
}
