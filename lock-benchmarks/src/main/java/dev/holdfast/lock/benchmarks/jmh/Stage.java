package dev.holdfast.lock.benchmarks.jmh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.lock.benchmarks.plan.Backend;
import dev.holdfast.lock.benchmarks.plan.Link;
import dev.holdfast.lock.benchmarks.plan.Row;
import dev.holdfast.lock.spi.LockUrl;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** The measured JVM's view of the servers: those of {@code bin/bench}, or else {@code LOCK_URL}. */
public final class Stage {
  /** The property that names a file with the URL. JMH would print the URL itself, password too. */
  public static final String URL_FILE = "holdfast.bench.urlFile";

  /** The property with the address at which {@code bin/bench} speaks for its own servers. */
  public static final String CONTROL = "holdfast.bench.control";

  private Stage() {}

  static String url(Row row) throws IOException {
    String file = System.getProperty(URL_FILE);
    if (file != null) {
      return Files.readString(Path.of(file));
    }
    if (row.backend() == Backend.LOCAL) {
      return "local:";
    }
    if (row.link() != Link.DIRECT) {
      throw new IllegalArgumentException(row.name() + " needs the servers of bin/bench.");
    }
    String url = System.getenv("LOCK_URL");
    if (url == null || Backend.of(LockUrl.parse(url)) != row.backend()) {
      throw new IllegalArgumentException(
          "%s needs a server: set LOCK_URL to a %s URL, or run bin/bench %s."
              .formatted(row.name(), row.backend(), row.name()));
    }
    return url;
  }

  /** Returns the answer, or empty where the servers are not ours to ask. */
  static Optional<String> ask(String request) throws IOException {
    String control = System.getProperty(CONTROL);
    if (control == null) {
      return Optional.empty();
    }
    try (InputStream answer = URI.create(control + request).toURL().openStream()) {
      return Optional.of(new String(answer.readAllBytes(), UTF_8));
    }
  }
}
