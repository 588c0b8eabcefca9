package dev.holdfast.lock.adoption;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A command that has run to its end, with all that it printed. */
record Run(int status, String output) {
  /** Allows for a first build, which downloads Maven's plugins. */
  private static final int PATIENCE_MINUTES = 5;

  static Run of(Path directory, Map<String, String> environment, List<String> command)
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
      assertThat(process.waitFor(PATIENCE_MINUTES, MINUTES)).as("ended; see %s", log).isTrue();
      return new Run(process.exitValue(), Files.readString(log));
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
