package dev.holdfast.lock.benchmarks.plan;

import dev.holdfast.lock.benchmarks.contenders.Client;
import dev.holdfast.lock.benchmarks.contenders.Cycle;
import dev.holdfast.lock.benchmarks.contenders.Operation;
import java.util.List;

/**
 * Threads that run cycles back to back.
 *
 * @param mix the operations that each thread takes in turn
 * @param clients how many clients each JVM spreads its threads over
 * @param threads how many threads each JVM has
 * @param workMicros how long a holder keeps the processor busy
 */
public record Loop(
    String id,
    String description,
    List<Operation> mix,
    Names names,
    int jvms,
    int clients,
    int threads,
    int workMicros)
    implements Workload {

  /** Which names a thread asks for. */
  public enum Names {
    /** A few that no other thread uses. */
    OWN,
    /** Each once, and never again. */
    FRESH,
    /** The same one as everybody else. */
    ONE,
    /** A thousand shared ones, the n-th of them 1/n as often as the first. */
    ZIPF
  }

  /** Returns a client's way of doing each operation of the mix. */
  public List<Cycle> cyclesOf(Client client) {
    return mix.stream().map(client::cycle).toList();
  }

  /** Says whether threads ask for the same names. */
  public boolean isContended() {
    return names == Names.ONE || names == Names.ZIPF;
  }

  @Override
  public Metric metric() {
    return Metric.THROUGHPUT;
  }
}
