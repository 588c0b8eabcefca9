package dev.holdfast.lock.torture;

import dev.holdfast.lock.torture.client.Terms;
import dev.holdfast.lock.torture.faults.Fault;
import dev.holdfast.lock.torture.faults.Testbed;
import dev.holdfast.lock.torture.history.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;

/** Starts a store and its clients, strikes and heals until the time is up, and ends them all. */
final class Run {
  static final String HISTORY = "history.tsv";

  private Run() {}

  /** Leaves the history and the clients' logs in the directory. */
  static void perform(Options options, Path directory) throws IOException, InterruptedException {
    Instant began = Instant.now();
    try (Journal journal = new Journal(directory.resolve(HISTORY));
        Testbed testbed = options.backend().start(options.seed(), journal::record);
        Fleet fleet = new Fleet(testbed, journal, directory, options.seed())) {
      Schedule schedule =
          new Schedule(fleet.faults(), testbed.faults(), options.faults(), options.seed());
      journal.record(
          Kind.START,
          "%s, seed %d, %d s from %s"
              .formatted(
                  testbed.description(), options.seed(), options.length().toSeconds(), began),
          Terms.LEASE.toNanos());
      fleet.start();
      journal.awaitRecovery();
      long end = System.nanoTime() + options.length().toNanos();
      while (System.nanoTime() - end < 0) {
        strikeAndHeal(schedule.next(), journal);
        testbed.awaitHealthy();
        journal.awaitRecovery();
      }
    }
  }

  private static void strikeAndHeal(Schedule.Round round, Journal journal)
      throws InterruptedException {
    Random victims = new Random(round.seed());
    Deque<Fault.Cure> cures = new ArrayDeque<>();
    for (Fault fault : round.faults()) {
      journal.record(Kind.FAULT, fault.name(), 0);
      cures.push(fault.strike().begin(victims));
    }
    Thread.sleep(round.length().toMillis());
    for (Fault.Cure cure : cures) {
      cure.apply();
    }
  }
}
