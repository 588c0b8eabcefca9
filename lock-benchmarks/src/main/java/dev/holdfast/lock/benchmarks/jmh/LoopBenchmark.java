package dev.holdfast.lock.benchmarks.jmh;

import org.HdrHistogram.Histogram;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Control;
import org.openjdk.jmh.infra.ThreadParams;

/** One thread of a {@link Trial}. */
@State(Scope.Thread)
@Fork(1)
@Warmup(iterations = 10, time = 1)
@Measurement(iterations = 5, time = 1)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up method.
public class LoopBenchmark {
  private Worker worker;
  private Histogram waits;
  private long turns;

  @Setup
  public void join(Trial trial, ThreadParams thread) {
    worker = trial.newWorker(thread.getThreadIndex());
    waits = trial.newHistogram();
  }

  /** A cycle and no more, for free names in one JVM. */
  @Benchmark
  public void bare() throws Exception {
    worker.cycle(turns++);
  }

  /** A cycle whose wait is recorded, and whose exclusion is checked where threads contend. */
  @Benchmark
  public void timed(Trial trial, Control control) throws Exception {
    if (control.stopMeasurement) {
      trial.window.close();
      // JMH waits for every thread's last cycle, which under an unfair lock would never end.
      trial.standAside();
      return;
    }
    if (control.startMeasurement) {
      trial.window.open();
    }

    long wait = worker.timedCycle();
    if (control.startMeasurement) {
      waits.recordValue(wait);
    }
  }
}
