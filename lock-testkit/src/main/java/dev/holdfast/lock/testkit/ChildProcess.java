package dev.holdfast.lock.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A process that can be killed and paused, and that is killed when this JVM exits. */
final class ChildProcess {
  private static final Set<ChildProcess> alive = ConcurrentHashMap.newKeySet();

  private static boolean exiting;

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(ChildProcess::killAll));
  }

  private static synchronized void killAll() {
    exiting = true;
    alive.forEach(ChildProcess::kill);
  }

  final Process process;

  ChildProcess(ProcessBuilder builder) throws IOException {
    synchronized (ChildProcess.class) {
      if (exiting) {
        throw new IOException("This JVM is exiting, and would leave the process behind");
      }
      process = builder.start();
      alive.add(this);
    }
  }

  void kill() {
    process.toHandle().destroyForcibly();
    process.onExit().join();
    alive.remove(this);
  }

  void pause() {
    signal("STOP");
  }

  void resume() {
    signal("CONT");
  }

  /** Uses the shell's own {@code kill}, because slim images have no such program. */
  private void signal(String name) {
    try {
      if (!process.isAlive()
          || new ProcessBuilder("sh", "-c", "kill -s " + name + " " + process.pid())
                  .start()
                  .onExit()
                  .join()
                  .exitValue()
              != 0) {
        throw new IllegalStateException("Cannot send " + name + " to process " + process.pid());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
