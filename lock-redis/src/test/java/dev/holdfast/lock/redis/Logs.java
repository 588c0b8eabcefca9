package dev.holdfast.lock.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;

/** A recording of the log, which in tests goes to standard error. */
final class Logs {
  private static final ByteArrayOutputStream WRITTEN = new ByteArrayOutputStream();

  static {
    PrintStream original = System.err;
    System.setErr(
        new PrintStream(original, true, UTF_8) {
          @Override
          public void write(byte[] bytes, int offset, int length) {
            WRITTEN.write(bytes, offset, length);
            super.write(bytes, offset, length);
          }
        });
  }

  private final int start = WRITTEN.size();

  /** Returns the lines that any test has logged since this object was made. */
  List<String> lines() {
    byte[] all = WRITTEN.toByteArray();
    return new String(all, start, all.length - start, UTF_8).lines().toList();
  }
}
