package dev.holdfast.lock.testkit;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Loopback ports that stay free while their server is down, so that it can restart on them.
 *
 * <p>They lie below the range that the system gives to outgoing connections, and so does each port
 * plus 10,000, where a Redis Cluster node puts its bus. A lock on one byte of a shared file keeps
 * this user's other JVMs off each of them.
 */
public final class FreePorts {
  /** The address that every server and proxy of the test kit binds. */
  public static final String HOST = "127.0.0.1";

  private static final int FIRST = 10_000;
  private static final int COUNT = 10_000;
  private static final Map<Integer, FileLock> reserved = new HashMap<>();
  private static @Nullable FileChannel register;

  private FreePorts() {}

  /** Returns a free port that no other caller gets while this JVM lives. Thread-safe. */
  public static synchronized int reserve() {
    int start = ThreadLocalRandom.current().nextInt(COUNT);
    try {
      for (int i = 0; i < COUNT; i++) {
        int port = FIRST + (start + i) % COUNT;
        FileLock lock = reserved.containsKey(port) ? null : register().tryLock(port, 1, false);
        if (lock != null) {
          reserved.put(port, lock);
          if (isFree(port)) {
            return port;
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    throw new IllegalStateException("All " + COUNT + " ports from " + FIRST + " up are in use");
  }

  static InetSocketAddress socketAddress(int port) throws IOException {
    return new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port);
  }

  private static FileChannel register() throws IOException {
    if (register == null) {
      String file = "holdfast-ports-" + System.getProperty("user.name");
      register =
          FileChannel.open(Path.of(System.getProperty("java.io.tmpdir"), file), CREATE, WRITE);
    }
    return register;
  }

  static void awaitFree(int port) {
    if (!Threads.parkUntil(() -> isFree(port))) {
      throw new IllegalStateException("Port " + port + " is still in use");
    }
  }

  /** The probe never listens, so a copy of it in a process that is starting blocks no server. */
  private static boolean isFree(int port) {
    try (Socket probe = new Socket()) {
      probe.setReuseAddress(true);
      probe.bind(socketAddress(port));
      return true;
    } catch (BindException e) {
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
