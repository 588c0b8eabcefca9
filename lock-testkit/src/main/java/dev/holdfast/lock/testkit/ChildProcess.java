package dev.holdfast.lock.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A program that can be killed and paused: a {@link ChildJvm} or a {@link RedisServer}. It is
 * closed when this JVM exits. Thread-safe.
 */
public abstract class ChildProcess implements AutoCloseable {
  private static final Set<ChildProcess> open = ConcurrentHashMap.newKeySet();

  private static boolean exiting;

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(ChildProcess::closeAll));
  }

  private volatile @Nullable Process process;

  ChildProcess() {}

  private static void closeAll() {
    synchronized (ChildProcess.class) {
      exiting = true;
    }
    // First, so that a close that fails leaves only files behind.
    open.forEach(ChildProcess::kill);
    open.forEach(ChildProcess::close);
  }

  /** Starts the program, for the first time or after a kill. */
  final void launch(ProcessBuilder builder) throws IOException {
    synchronized (ChildProcess.class) {
      if (exiting) {
        throw new IOException("This JVM is exiting, and would leave the process behind");
      }
      process = builder.start();
      open.add(this);
    }
  }

  final Process process() {
    return requireNonNull(process);
  }

  /** Returns the process id, which changes with a restart. */
  public final long pid() {
    return process().pid();
  }

  /** Says whether the process exists, paused or not. */
  public final boolean isAlive() {
    return process().isAlive();
  }

  /**
   * Kills the process without warning, if it is alive, and waits until it is gone. Its output stays
   * readable.
   */
  public final void kill() {
    Process victim = process;
    if (victim != null) {
      victim.toHandle().destroyForcibly();
      victim.onExit().join();
    }
  }

  /**
   * Freezes the process, as a long garbage collection would: its connections stay open, and nothing
   * answers. On Linux it returns only once the process stands still.
   *
   * @throws IllegalStateException if the process has ended
   */
  public final void pause() {
    signal("STOP");
    if (!Threads.parkUntil(this::hasStopped)) {
      throw new IllegalStateException("Process " + pid() + " did not stop");
    }
  }

  /** One thread takes the signal when it next runs, and until then the others work on. */
  private boolean hasStopped() {
    try {
      String status = Files.readString(Path.of("/proc/" + pid() + "/status"), ISO_8859_1);
      return status.contains("State:\tT") || !isAlive();
    } catch (IOException endedOrNotLinux) {
      return true;
    }
  }

  /**
   * Lets a paused process go on.
   *
   * @throws IllegalStateException if the process has ended
   */
  public final void resume() {
    signal("CONT");
  }

  /** Uses the shell's own {@code kill}, because slim images have no such program. */
  private void signal(String name) {
    ProcessBuilder kill = new ProcessBuilder("sh", "-c", "kill -s " + name + " " + pid());
    try {
      if (!isAlive() || kill.start().onExit().join().exitValue() != 0) {
        throw new IllegalStateException("Cannot send " + name + " to process " + pid());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Kills the process if it is alive. */
  @Override
  public void close() {
    kill();
    open.remove(this);
  }
}
