package dev.holdfast.lock.testkit.load;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.holdfast.lock.testkit.ChildJvm;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Load checks for the store at a URL. Each runs its client in a JVM of its own with a heap of 96
 * MB, prints what it measured, and throws an {@link AssertionError} if it fails. They are brief
 * unless the system property {@code holdfast.load} is {@code long}.
 */
public final class LoadChecks {
  private static final boolean LONG = "long".equals(System.getProperty("holdfast.load"));
  private static final Duration PATIENCE = Duration.ofMinutes(LONG ? 10 : 2);

  private LoadChecks() {}

  /** Has 10,000 virtual threads wait at once, then take their turns. Needs Java 21 or later. */
  public static void virtualThreadsTakeTurns(String url) throws InterruptedException {
    try (ChildJvm client = start(VirtualCrowd.class, url)) {
      awaitSuccess(client);
    }
  }

  /**
   * Keeps calling a store that is down, for 3 seconds or in the long form 2 minutes. The heap must
   * stay level, and locks must work again afterwards.
   *
   * @param url should set a short {@code timeout}, so that many calls end in the time
   */
  public static void anOutageBuildsNoQueue(String url, Runnable breakStore, Runnable mendStore)
      throws InterruptedException {
    try (ChildJvm client = start(Outage.class, url, LONG ? "120" : "3")) {
      assertEquals(Optional.of(Outage.BREAK), client.nextLine(PATIENCE));
      breakStore.run();
      client.send("broken");
      assertEquals(Optional.of(Outage.MEND), client.nextLine(PATIENCE));
      mendStore.run();
      client.send("mended");
      awaitSuccess(client);
    }
  }

  /** Opens, uses and closes factories, after which no thread or file descriptor may be left. */
  public static void closedFactoriesLeakNothing(String url, int usually, int inTheLongForm)
      throws InterruptedException {
    try (ChildJvm client = start(Churn.class, url, "" + (LONG ? inTheLongForm : usually))) {
      awaitSuccess(client);
    }
  }

  private static ChildJvm start(Class<?> main, String... arguments) {
    return ChildJvm.start(
        List.of(
            "-Xmx96m",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:MarkSweepDeadRatio=0",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"),
        main,
        arguments);
  }

  private static void awaitSuccess(ChildJvm client) throws InterruptedException {
    int status = client.awaitExit(PATIENCE);
    client.nextLine(PATIENCE).ifPresent(System.out::println);
    assertEquals(0, status, "the client's exit status; its standard error says why");
  }
}
