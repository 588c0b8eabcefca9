package dev.holdfast.lock.examples;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Stands in for a database: a text file that processes share, with no locking of its own. */
public record Table(Path file) {
  /** Returns the rows, oldest first. */
  public List<String> rows() {
    try {
      return Files.exists(file) ? Files.readAllLines(file) : List.of();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Adds rows at the end. */
  public void insert(String... rows) {
    try {
      Files.write(file, List.of(rows), CREATE, APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
