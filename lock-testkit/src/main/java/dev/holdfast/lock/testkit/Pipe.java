package dev.holdfast.lock.testkit;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * One direction of one proxied connection. Reading and writing have a thread each, so that a delay
 * adds latency without limiting how much is in flight.
 */
final class Pipe {
  /** Linux wakes a parked thread about this late, which would show in a delay of 500 µs. */
  private static final long TIMER_SLACK_NANOS = 60_000;

  private static final byte[] HANG_UP = {};

  private static final class Chunk {
    final byte[] bytes;
    final long due;

    Chunk(byte[] bytes, long due) {
      this.bytes = bytes;
      this.due = due;
    }
  }

  private final BlockingQueue<Chunk> chunks = new LinkedBlockingQueue<>(4096);
  private final AtomicLong pendingBytes = new AtomicLong();
  private final Socket from;
  private final Socket to;
  private final Valve valve;
  private final Thread reader;
  private final Thread writer;

  Pipe(Socket from, Socket to, Valve valve, Runnable onEnd) {
    this.from = from;
    this.to = to;
    this.valve = valve;
    this.reader = Threads.startDaemon("proxy-read", this::read);
    this.writer = Threads.startDaemon("proxy-write", () -> write(onEnd));
  }

  long pendingBytes() {
    return pendingBytes.get();
  }

  void stop() {
    reader.interrupt();
    writer.interrupt();
  }

  private void read() {
    byte[] buffer = new byte[16_384];
    try {
      byte[] bytes;
      do {
        bytes = receive(buffer);
        pendingBytes.addAndGet(bytes.length);
        chunks.put(new Chunk(bytes, System.nanoTime() + valve.delayNanos));
      } while (bytes.length > 0);
    } catch (InterruptedException stopped) {
      chunks.clear();
    }
  }

  private byte[] receive(byte[] buffer) {
    try {
      InputStream in = from.getInputStream();
      int count = in.read(buffer);
      return count < 0 ? HANG_UP : Arrays.copyOf(buffer, count);
    } catch (IOException reset) {
      return HANG_UP;
    }
  }

  private void write(Runnable onEnd) {
    try {
      for (Chunk chunk = takeWhenDue(); chunk.bytes.length > 0; chunk = takeWhenDue()) {
        if (!valve.admits()) {
          discardUntilHealed();
          return;
        }
        to.getOutputStream().write(chunk.bytes);
        pendingBytes.addAndGet(-chunk.bytes.length);
      }
      valve.awaitOpen();
    } catch (IOException | InterruptedException ended) {
      chunks.clear();
    } finally {
      onEnd.run();
    }
  }

  /** A stream with a gap in it cannot go on, so the connection ends when the fault does. */
  private void discardUntilHealed() throws InterruptedException {
    Thread drain = Threads.startDaemon("proxy-drop", this::drain);
    try {
      valve.awaitOpen();
    } finally {
      drain.interrupt();
    }
  }

  private void drain() {
    try {
      while (true) {
        pendingBytes.set(0);
        chunks.take();
      }
    } catch (InterruptedException healed) {
      chunks.clear();
    }
  }

  private Chunk takeWhenDue() throws InterruptedException {
    Chunk chunk = chunks.take();
    for (long left; (left = chunk.due - System.nanoTime()) > 0; ) {
      LockSupport.parkNanos(left - TIMER_SLACK_NANOS);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
    return chunk;
  }
}
