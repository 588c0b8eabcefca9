package dev.holdfast.lock.core.spi;

import java.util.concurrent.ThreadFactory;

/** Makes the threads of a factory, which neither keep the JVM alive nor keep a caller's state. */
public final class Daemons {
  private Daemons() {}

  /** Returns a maker of daemon threads with this name, which inherit no thread-local values. */
  public static ThreadFactory named(String name) {
    return task -> {
      Thread thread = new Thread(null, task, name, 0, false);
      thread.setDaemon(true);
      return thread;
    };
  }
}
