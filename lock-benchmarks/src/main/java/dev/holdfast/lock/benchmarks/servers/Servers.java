package dev.holdfast.lock.benchmarks.servers;

import java.util.List;

/** The processes that make up one store. */
interface Servers extends AutoCloseable {
  /** The loopback ports that a client's URL lists. */
  List<Integer> ports();

  /** Returns the URL, given the addresses that lead to {@link #ports}. */
  String url(String addresses);

  List<Long> pids();

  /** How many commands they have carried out so far. */
  long commands() throws InterruptedException;

  /** Waits until the store grants locks. */
  default void awaitReady() throws InterruptedException {}

  /** Freezes one of the processes, or lets it go on. */
  default void setFrozen(boolean frozen) {}

  @Override
  void close();
}
