package dev.holdfast.lock.torture;

import dev.holdfast.lock.torture.faults.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Deals faults like cards, so that each comes once before any comes again. The seed decides all.
 */
final class Schedule {
  /** Faults that strike together, with the seed from which they choose their victims. */
  record Round(List<Fault> faults, Duration length, long seed) {}

  private final List<Fault> ofClients;
  private final List<Fault> all;
  private final List<Fault> deck = new ArrayList<>();
  private final Random random;

  /** Takes only the faults that are named, or all where none is. */
  Schedule(List<Fault> ofClients, List<Fault> ofStore, List<String> only, long seed) {
    List<Fault> known = Stream.concat(ofClients.stream(), ofStore.stream()).toList();
    List<String> names = known.stream().map(Fault::name).toList();
    if (!names.containsAll(only)) {
      throw new IllegalArgumentException(
          "--faults is " + only + ", but this backend has only " + names + ".");
    }
    all = known.stream().filter(fault -> only.isEmpty() || only.contains(fault.name())).toList();
    this.ofClients = ofClients.stream().filter(all::contains).toList();
    random = new Random(seed);
  }

  Round next() {
    if (deck.isEmpty()) {
      deck.addAll(all);
      Collections.shuffle(deck, random);
    }
    Fault fault = deck.remove(0);
    boolean doubled = !ofClients.isEmpty() && !ofClients.contains(fault) && random.nextInt(4) == 0;
    return new Round(
        doubled ? List.of(Fault.pick(ofClients, random), fault) : List.of(fault),
        Duration.ofMillis(random.nextInt(500, 5_000)),
        random.nextLong());
  }
}
