package dev.holdfast.lock.torture;

import dev.holdfast.lock.torture.faults.Backend;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** The command line of a run. An empty list of faults means all. */
record Options(Backend backend, Duration length, long seed, List<String> faults) {
  static final String USAGE =
      """
      Usage: bin/torture <backend> [--seconds N] [--seed S] [--faults NAME,...]
             bin/torture --check <history.tsv>
        backend    redis, sentinel, cluster, redlock, zookeeper or hazelcast
        --seconds  how long to go on starting faults (default 60)
        --seed     decides the faults and the store's set-up (default: a random one)
        --faults   use only these, such as pause-holder (default: all)
      Exits with 0 if every promise was kept, 1 on a violation, and 2 if the run could not be made.""";

  static Options parse(List<String> words) {
    if (words.isEmpty()) {
      throw new IllegalArgumentException("Name a backend.");
    }
    Backend backend = Backend.named(words.get(0));
    long seconds = 60;
    long seed = ThreadLocalRandom.current().nextInt(1_000_000);
    List<String> faults = List.of();
    for (int i = 1; i < words.size(); i += 2) {
      String option = words.get(i);
      String value = i + 1 < words.size() ? words.get(i + 1) : "";
      switch (option) {
        case "--seconds" -> seconds = number(option, value, 1);
        case "--seed" -> seed = number(option, value, 0);
        case "--faults" -> faults = List.of(value.split(",", -1));
        default -> throw new IllegalArgumentException("Unknown option '" + option + "'.");
      }
    }
    return new Options(backend, Duration.ofSeconds(seconds), seed, faults);
  }

  private static long number(String option, String value, long least) {
    if (!value.matches("\\d{1,9}") || Long.parseLong(value) < least) {
      throw new IllegalArgumentException(
          "%s is '%s', but must be a whole number from %d to 999999999."
              .formatted(option, value, least));
    }
    return Long.parseLong(value);
  }
}
