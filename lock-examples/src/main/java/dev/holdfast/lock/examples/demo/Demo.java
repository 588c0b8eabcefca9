package dev.holdfast.lock.examples.demo;

import dev.holdfast.lock.examples.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;

/** Runs the ticket sale on one backend, and exits with zero only if the ledger is right. */
public final class Demo {
  private Demo() {}

  /** Takes the argument of {@code bin/demo}. */
  public static void main(String[] args) {
    try {
      System.exit(run(args[0]) ? 0 : 1);
    } catch (Throwable e) {
      // Only an exit ends the embedded servers' threads, and the processes that are still running.
      e.printStackTrace();
      System.exit(1);
    }
  }

  private static boolean run(String backend) throws IOException, InterruptedException {
    Path file = Files.createTempFile("holdfast-ledger-", ".csv");
    file.toFile().deleteOnExit();
    Table ledger = new Table(file);
    try (Venue venue = start(backend)) {
      System.out.println("The lock is in " + venue.description() + ".");
      Sale sale = new Sale(venue, ledger);
      if (backend.equals("local")) {
        sale.fromThreads();
      } else {
        sale.fromJvms();
      }
    } catch (ExecutionException e) {
      System.out.println("The sale stopped early: " + e.getCause());
      return false;
    }
    Audit audit = new Audit(ledger.rows());
    System.out.println(audit.sales());
    System.out.println(audit.verdict());
    return audit.passed();
  }

  private static Venue start(String backend) {
    return switch (backend) {
      case "local" -> Venue.local("this JVM");
      case "redis" -> Venue.redis();
      case "redlock" -> Venue.redlock();
      case "zookeeper" -> Venue.zookeeper();
      case "hazelcast" -> Venue.hazelcast();
      case "unshared" -> Venue.local("each window's own JVM, so this sale should go wrong");
      default -> throw new IllegalArgumentException("Unknown backend: " + backend);
    };
  }
}
