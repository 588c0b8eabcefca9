package dev.holdfast.lock.torture;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.holdfast.lock.torture.check.Recovery;
import dev.holdfast.lock.torture.client.Terms;
import dev.holdfast.lock.torture.history.Event;
import dev.holdfast.lock.torture.history.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes the history while the run goes on, with times that count from its start. Thread-safe. */
final class Journal implements AutoCloseable {
  private final long origin = System.nanoTime();
  private final Recovery recovery = new Recovery();
  private final Writer file;

  Journal(Path path) throws IOException {
    file = Files.newBufferedWriter(path);
  }

  void record(Kind kind, String subject, long value) {
    record(Event.now("run", kind, "", subject, value));
  }

  synchronized void record(Event raw) {
    Event event =
        new Event(raw.at() - origin, raw.who(), raw.kind(), raw.id(), raw.subject(), raw.value());
    try {
      file.append(event.line()).append('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    recovery.accept(event);
    if (recovery.isComplete()) {
      notifyAll();
    }
  }

  /** Records a healing, and waits for as long as the checker allows for grants to resume. */
  synchronized void awaitRecovery() throws InterruptedException {
    record(Kind.HEALED, "", 0);
    long deadline = System.nanoTime() + Recovery.LIMIT_IN_LEASES * Terms.LEASE.toNanos();
    for (long left; !recovery.isComplete() && (left = deadline - System.nanoTime()) > 0; ) {
      NANOSECONDS.timedWait(this, left);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    file.close();
  }
}
