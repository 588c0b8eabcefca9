package dev.holdfast.lock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.time.Instant;
import java.util.stream.Stream;

/**
 * Another JVM that opens a lock URL, and takes and releases locks on command. A failure over there
 * is thrown here as an {@link IllegalStateException} that quotes it. Thread-safe.
 */
public final class LockProcess implements AutoCloseable {
  private final ChildJvm jvm = ChildJvm.start(LockProcessMain.class);

  private LockProcess(String url) {
    jvm.send(url);
  }

  /** Starts the JVM and returns at once. The first command waits until it has opened the URL. */
  public static LockProcess open(String url) {
    return new LockProcess(url);
  }

  /** Returns the JVM, to kill or pause it. */
  public ChildJvm jvm() {
    return jvm;
  }

  /** Takes a lock, and returns once it is held. */
  public Request hold(LockKind kind, String name) throws InterruptedException {
    Request request = ask(kind, name);
    request.awaitGrant();
    return request;
  }

  /** Starts to wait for a lock, and returns at once. */
  public Request ask(LockKind kind, String name) throws InterruptedException {
    return new Request(command("ask", name, kind));
  }

  /** Calls {@code runOnce} with work that never ends, and says whether that work began. */
  public boolean startEndlessJob(String job, Instant tick) throws InterruptedException {
    return Boolean.parseBoolean(command("job", job, tick));
  }

  /** Kills the JVM. */
  @Override
  public void close() {
    jvm.close();
  }

  private synchronized String command(Object... words) throws InterruptedException {
    jvm.send(
        Stream.of(words).map(w -> URLEncoder.encode(w.toString(), UTF_8)).collect(joining(" ")));
    String reply = jvm.readLine();
    if (!reply.startsWith(LockProcessMain.OK)) {
      throw new IllegalStateException("Process " + jvm.pid() + " failed: " + reply);
    }
    return reply.substring(LockProcessMain.OK.length());
  }

  /** A wait in the other JVM, and the hold that it leads to. */
  public final class Request {
    private final String number;

    private Request(String number) {
      this.number = number;
    }

    /** Waits for the hold. */
    public void awaitGrant() throws InterruptedException {
      command("valid", number);
    }

    /** Waits for the hold, and says whether its lease is valid. */
    public boolean isValid() throws InterruptedException {
      return Boolean.parseBoolean(command("valid", number));
    }

    /** Waits for the hold, and returns its fencing token. */
    public long fencingToken() throws InterruptedException {
      return Long.parseLong(command("token", number));
    }

    /** Waits until the lease's {@code onLost} has fired. */
    public void awaitLoss() throws InterruptedException {
      command("lost", number);
    }

    /** Waits for the hold and closes it. Returns false where that reported a loss. */
    public boolean release() throws InterruptedException {
      return Boolean.parseBoolean(command("release", number));
    }
  }
}
