package dev.holdfast.lock.torture.client;

import java.time.Duration;
import java.util.List;

/** What every client of a run agrees on. */
public final class Terms {
  /** Short, so that faults outlast it. */
  public static final Duration LEASE = Duration.ofSeconds(3);

  static final Duration TIMEOUT = Duration.ofSeconds(1);

  /** The query of every lock URL. */
  public static final String OPTIONS =
      "lease=%ds&timeout=%ds".formatted(LEASE.toSeconds(), TIMEOUT.toSeconds());

  /** How many client JVMs run at a time. */
  public static final int CLIENTS = 3;

  /** The name that is taken most often. */
  public static final String HOT = "hot";

  static final String LONG = "long";
  static final String FAIR = "fair";
  static final String LEFT = "left";
  static final String RIGHT = "right";
  static final String BOOK = "book";
  static final String POOL = "pool";
  static final String JOB = "job";
  static final int PERMITS = 2;

  /** Every name in use. */
  public static final List<String> NAMES = List.of(HOT, LONG, FAIR, LEFT, RIGHT, BOOK, POOL, JOB);

  private Terms() {}
}
