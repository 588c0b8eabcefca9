package dev.holdfast.lock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/**
 * Another JVM, on this one's Java and class path. It is spoken to in lines of UTF-8 on its standard
 * input and output. Its standard error is copied to ours. Thread-safe.
 */
public final class ChildJvm extends ChildProcess {
  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final List<String> FLAGS =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-XX:-UsePerfData",
          "-Dfile.encoding=UTF-8",
          "-Dstdout.encoding=UTF-8");

  private final BlockingQueue<Optional<String>> output = new LinkedBlockingQueue<>();

  private ChildJvm(ProcessBuilder builder) throws IOException {
    launch(builder);
    copy(process().inputReader(UTF_8), output::add);
    copy(
        process().errorReader(UTF_8),
        line -> line.ifPresent(text -> System.err.println("[" + pid() + "] " + text)));
  }

  /** Starts a main class, tuned for a quick start, and returns without waiting for it. */
  public static ChildJvm start(Class<?> main, String... arguments) {
    return start(List.of(), main, arguments);
  }

  /** As {@link #start(Class, String...)}, with more flags for the JVM, which win over ours. */
  public static ChildJvm start(List<String> flags, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(FLAGS);
    command.addAll(flags);
    command.add(main.getName());
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    try {
      return new ChildJvm(builder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void copy(BufferedReader stream, Consumer<Optional<String>> linesThenEnd) {
    Threads.startDaemon(
        "child-output",
        () -> {
          try (stream) {
            stream.lines().map(Optional::of).forEach(linesThenEnd);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          } finally {
            linesThenEnd.accept(Optional.empty());
          }
        });
  }

  /** Writes a line to the child's standard input. */
  public void send(String line) {
    try {
      Writer input = process().outputWriter(UTF_8);
      input.write(line + "\n");
      input.flush();
    } catch (IOException e) {
      throw new UncheckedIOException("Process " + pid() + " takes no more input", e);
    }
  }

  /**
   * Returns the child's next line of output, or empty once it has ended and all was read.
   *
   * @throws IllegalStateException if it prints nothing for this long
   */
  public Optional<String> nextLine(Duration wait) throws InterruptedException {
    Optional<String> line = output.poll(wait.toNanos(), NANOSECONDS);
    if (line == null) {
      throw new IllegalStateException("Process " + pid() + " printed nothing for " + wait);
    }
    if (line.isEmpty()) {
      output.add(line);
    }
    return line;
  }

  /**
   * Returns the child's next line of output.
   *
   * @throws IllegalStateException if it ends first, or prints nothing for 90 seconds
   */
  public String readLine() throws InterruptedException {
    return nextLine(PATIENCE)
        .orElseThrow(
            () -> new IllegalStateException("Process " + pid() + " ended; see standard error"));
  }

  /**
   * Waits for the child to end by itself, and returns its exit status.
   *
   * @throws IllegalStateException if it is still running after this long
   */
  public int awaitExit(Duration wait) throws InterruptedException {
    if (!process().waitFor(wait.toNanos(), NANOSECONDS)) {
      throw new IllegalStateException("Process " + pid() + " is still running after " + wait);
    }
    return process().exitValue();
  }
}
