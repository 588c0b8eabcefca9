package dev.holdfast.lock.torture.faults;

import java.util.List;

/** A running store on loopback, with proxies before it. One thread drives it. */
public interface Testbed extends AutoCloseable {
  /** Says how the store is set up. */
  String description();

  /** Returns the lock URL for the client in this slot. */
  String url(int slot);

  /** Returns the faults of the servers and of the network. */
  List<Fault> faults();

  /** Waits until the servers say that they are over the last fault. */
  default void awaitHealthy() {}

  /** Ends every server and proxy. */
  @Override
  void close();
}
