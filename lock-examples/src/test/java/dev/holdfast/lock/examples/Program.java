package dev.holdfast.lock.examples;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A command run as a user would run it, in an empty directory, with all its output kept. */
public final class Program implements AutoCloseable {
  private static final Path TARGET = Path.of("target").toAbsolutePath();

  public final Process process;
  private final Path log;

  public Program(Map<String, String> environment, List<String> command) throws IOException {
    Path directory = Files.createTempDirectory(TARGET, "run-");
    log = directory.resolve("output.log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().remove("LOCK_URL");
    builder.environment().putAll(environment);
    process = builder.start();
  }

  /** Runs Java on the packaged jar and these directories of {@code target/lib}, in this order. */
  public static Program java(
      Map<String, String> environment, List<String> libraries, String... arguments)
      throws IOException {
    List<String> classpath = new ArrayList<>(List.of(TARGET.resolve("examples.jar").toString()));
    libraries.forEach(name -> classpath.add(TARGET.resolve("lib").resolve(name) + "/*"));
    // For the few probes that tests add. The classes there are used only where a test names them.
    classpath.add(TARGET.resolve("test-classes").toString());
    Stream<String> java =
        Stream.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            String.join(File.pathSeparator, classpath));
    return new Program(environment, Stream.concat(java, Stream.of(arguments)).toList());
  }

  public String output() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for the program to end with this status, and returns its output. */
  public String finish(int status) throws InterruptedException {
    try (Program ending = this) {
      assertThat(process.waitFor(120, SECONDS)).as(ending::output).isTrue();
      assertThat(process.exitValue()).as(ending::output).isEqualTo(status);
      return output();
    }
  }

  @Override
  public void close() {
    process.descendants().forEach(ProcessHandle::destroyForcibly);
    process.destroyForcibly().onExit().join();
  }
}
