package dev.holdfast.lock.testkit.contract;

import static dev.holdfast.lock.testkit.contract.Waits.eventually;
import static dev.holdfast.lock.testkit.contract.Waits.result;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** Work on a thread of its own. */
final class Task extends FutureTask<Boolean> {
  interface Work {
    void run() throws Exception;
  }

  private final Thread thread = new Thread(this, "contract-task");

  private Task(Work work) {
    super(
        () -> {
          work.run();
          return true;
        });
  }

  static Task start(Work work) {
    Task task = new Task(work);
    task.thread.setDaemon(true);
    task.thread.start();
    return task;
  }

  /** Shows where the thread is, for the report of a test that hangs. */
  @Override
  public String toString() {
    return Stream.of(thread.getStackTrace())
        .map(frame -> "\n\t\tat " + frame)
        .collect(joining("", "a task", ""));
  }

  void interrupt() {
    thread.interrupt();
  }

  /** Waits for the work, and throws what it threw. */
  void join() throws Exception {
    result(this);
  }

  /** Returns once the thread waits for something, as it does inside a call to a busy lock. */
  Task blocked() {
    eventually(
        () -> assertThat(thread.getState()).isNotIn(Thread.State.RUNNABLE, Thread.State.BLOCKED));
    return this;
  }
}
