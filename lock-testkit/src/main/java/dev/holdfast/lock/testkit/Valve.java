package dev.holdfast.lock.testkit;

/** The faults in force for one direction of a proxy. */
final class Valve {
  enum Flow {
    OPEN,
    HOLD,
    DROP
  }

  volatile long delayNanos;
  private Flow flow = Flow.OPEN;

  synchronized void set(Flow flow) {
    this.flow = flow;
    notifyAll();
  }

  /** Waits out a hold, and says whether the data is to be delivered. */
  synchronized boolean admits() throws InterruptedException {
    while (flow == Flow.HOLD) {
      wait();
    }
    return flow == Flow.OPEN;
  }

  synchronized void awaitOpen() throws InterruptedException {
    while (flow != Flow.OPEN) {
      wait();
    }
  }
}
