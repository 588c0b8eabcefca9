package dev.holdfast.lock.adoption;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A command that has run to its end, with all that it printed. */
record Run(int status, String output) {
  static Run of(
      Path directory, Map<String, String> environment, List<String> command, Duration patience)
      throws IOException, InterruptedException {
    Path log = Files.createTempFile(directory, "run", ".log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().remove("LOCK_URL");
    builder.environment().putAll(environment);
    Process process = builder.start();
    try {
      boolean ended = process.waitFor(patience.toSeconds(), SECONDS);
      String output = Files.readString(log);
      // The log is deleted with its directory, so a failure must quote it.
      assertThat(ended).as("ended within %s, having said:%n%s", patience, output).isTrue();
      return new Run(process.exitValue(), output);
    } finally {
      process.destroyForcibly();
    }
  }

  void succeedsSaying(String... words) {
    assertThat(status).as(output).isZero();
    assertThat(output).contains(words);
  }

  void failsSaying(String... words) {
    assertThat(status).as(output).isNotZero();
    assertThat(output).contains(words).doesNotContain("Holding");
  }
}
