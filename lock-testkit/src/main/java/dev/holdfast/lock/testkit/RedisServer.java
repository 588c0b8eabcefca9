package dev.holdfast.lock.testkit;

import static dev.holdfast.lock.testkit.FreePorts.HOST;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A throwaway {@code redis-server} on a free loopback port, which saves nothing unless told to and
 * ends with this JVM. Thread-safe.
 *
 * <p>The program is the one named by the {@code redis.server} system property, else by the {@code
 * REDIS_SERVER} environment variable, else {@code redis-server} on the path. Valkey works too.
 */
public final class RedisServer extends ChildProcess {
  private static final String CONFIG = "redis.conf";
  private static final String LOG = "redis.log";

  private final int port = FreePorts.reserve();
  private final Path directory;
  private final List<String> flags;

  private RedisServer(List<String> flags, List<String> config) {
    this.flags = flags;
    try {
      directory = Files.createTempDirectory("holdfast-redis-");
      Stream<String> address = Stream.of("bind " + HOST, "port " + port);
      Files.write(directory.resolve(CONFIG), Stream.concat(address, config.stream()).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try {
      startProgram();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /**
   * Starts a server and waits until it answers.
   *
   * @param config more lines for its configuration file, such as {@code "requirepass secret"}
   * @throws IllegalStateException if the program is missing or does not start
   */
  public static RedisServer start(String... config) {
    Stream<String> defaults = Stream.of("save \"\"", "repl-diskless-sync-delay 0");
    return new RedisServer(List.of(), Stream.concat(defaults, Stream.of(config)).toList());
  }

  /** As {@link #start}, in Sentinel mode. */
  public static RedisServer startSentinel(String... config) {
    return new RedisServer(List.of("--sentinel"), List.of(config));
  }

  /** Returns the port, which is the same after a restart. */
  public int port() {
    return port;
  }

  /** Returns {@code host:port}. */
  public String address() {
    return HOST + ":" + port;
  }

  /** Returns {@code redis://host:port}. */
  public String url() {
    return "redis://" + address();
  }

  /** Opens a connection, for commands that belong together such as {@code AUTH} and the next. */
  public RespConnection connect() {
    return new RespConnection(port);
  }

  /** Sends one command on a new connection, as {@link RespConnection#call} does. */
  public @Nullable Object call(String... command) {
    try (RespConnection connection = connect()) {
      return connection.call(command);
    }
  }

  /** Sends a command whose reply is a list, such as {@code KEYS *}. */
  public List<String> list(String... command) {
    return ((List<?>) requireNonNull(call(command))).stream().map(String::valueOf).toList();
  }

  /** Returns the keys and subscribed channels that have this text in their names. */
  public List<String> keysAndChannels(String text) {
    String pattern = "*" + text.replaceAll("[\\\\*?\\[\\]]", "\\\\$0") + "*";
    List<String> found = new ArrayList<>(list("KEYS", pattern));
    found.addAll(list("PUBSUB", "CHANNELS", pattern));
    found.addAll(list("PUBSUB", "SHARDCHANNELS", pattern));
    return found;
  }

  /** Returns what the server has logged, over all its restarts. */
  public String log() {
    try {
      return Files.readString(directory.resolve(LOG));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Kills the process if it is alive, and starts it again with whatever it had saved. */
  public synchronized void restart() {
    kill();
    startProgram();
  }

  /** As {@link #restart}, with no data. It keeps its place in a Cluster or under Sentinel. */
  public synchronized void restartEmpty() {
    kill();
    delete(directory.resolve("dump.rdb"));
    delete(directory.resolve("appendonlydir"));
    startProgram();
  }

  /** Kills the process and deletes its files. */
  @Override
  public synchronized void close() {
    super.close();
    delete(directory);
  }

  private void startProgram() {
    String program =
        System.getProperty(
            "redis.server", System.getenv().getOrDefault("REDIS_SERVER", "redis-server"));
    List<String> command = new ArrayList<>(List.of(program, CONFIG));
    command.addAll(flags);
    try {
      launch(
          new ProcessBuilder(command)
              .directory(directory.toFile())
              .redirectErrorStream(true)
              .redirectOutput(Redirect.appendTo(directory.resolve(LOG).toFile())));
    } catch (IOException e) {
      throw new IllegalStateException(
          "Cannot run " + program + ". Install Redis, or set REDIS_SERVER to its full path.", e);
    }
    if (!Threads.parkUntil(() -> !isAlive() || answers()) || !isAlive()) {
      kill();
      throw new IllegalStateException("Redis did not start on " + address() + ":\n" + log());
    }
  }

  private boolean answers() {
    try {
      return call("PING") != null;
    } catch (UncheckedIOException notListening) {
      return false;
    } catch (IllegalStateException refusal) {
      return !String.valueOf(refusal.getMessage()).startsWith("LOADING");
    }
  }

  private static void delete(Path tree) {
    if (Files.exists(tree)) {
      try (Stream<Path> paths = Files.walk(tree)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
