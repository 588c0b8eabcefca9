package dev.holdfast.lock.testkit;

import static dev.holdfast.lock.testkit.FreePorts.HOST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One server of a {@link RedisDeployment}. Its own calls go straight to the process, past any proxy
 * and without TLS. Thread-safe.
 */
public final class RedisNode {
  private final RedisServer server;
  private final int port;
  private final @Nullable FaultProxy proxy;
  private final @Nullable String password;

  /** Starts a node. Its further configuration may depend on the port of its proxy, 0 for none. */
  RedisNode(
      RedisSetup setup, Function<String[], RedisServer> launcher, IntFunction<List<String>> more) {
    password = setup.password();
    List<String> config = new ArrayList<>();
    int tlsPort = 0;
    LoopbackCertificate tls = setup.certificate();
    if (tls != null) {
      tlsPort = FreePorts.reserve();
      config.add("tls-port " + tlsPort);
      config.add("tls-cert-file \"" + tls.certificate() + "\"");
      config.add("tls-ca-cert-file \"" + tls.certificate() + "\"");
      config.add("tls-key-file \"" + tls.key() + "\"");
      config.addAll(List.of("tls-auth-clients no", "tls-replication yes", "tls-cluster yes"));
    }
    if (password != null) {
      config.add("requirepass \"" + password + "\"");
    }
    int proxyPort = setup.proxied() ? FreePorts.reserve() : 0;
    config.addAll(more.apply(proxyPort));
    server = launcher.apply(config.toArray(String[]::new));
    port = tls == null ? server.port() : tlsPort;
    proxy = setup.proxied() ? new FaultProxy(proxyPort, port) : null;
  }

  /** Returns the process, to kill, pause or restart. */
  public RedisServer server() {
    return server;
  }

  /** Returns the port by which clients and other servers know this one. */
  public int port() {
    return proxy == null ? port : proxy.port();
  }

  int portBehindProxy() {
    return port;
  }

  /** Returns the {@code host:port} by which clients and other servers know this one. */
  public String address() {
    return HOST + ":" + port();
  }

  /** Returns the proxy before this server, in a set-up {@link RedisSetup#withProxies}. */
  public FaultProxy proxy() {
    return requireNonNull(proxy, "This deployment was not set up withProxies()");
  }

  /** Sends one command as the default user, as {@link RespConnection#call} does. */
  public @Nullable Object call(String... command) {
    try (RespConnection connection = connect(UTF_8)) {
      return connection.call(command);
    }
  }

  /** Connects as the default user. With Latin-1, each character stands for one byte. */
  public RespConnection connect(Charset charset) {
    RespConnection connection = new RespConnection(server.port(), charset);
    if (password != null) {
      connection.call("AUTH", password);
    }
    return connection;
  }

  /** Sends a command whose reply is text. */
  public String text(String... command) {
    return String.valueOf(call(command));
  }

  /** Says whether the process is alive and thinks itself a master. It must not be paused. */
  public boolean isMaster() {
    try {
      return replication().contains("role:master");
    } catch (UncheckedIOException dead) {
      return false;
    }
  }

  /** Returns how many replicas are in step with this server. */
  public int replicasOnline() {
    return (int) replication().lines().filter(line -> line.contains("state=online")).count();
  }

  private String replication() {
    return text("INFO", "replication");
  }

  /** Keeps this master's writes from its replicas, while it looks healthy to everyone else. */
  public void stallReplication() {
    call("ACL", "SETUSER", "default", "-psync", "-sync");
    call("CLIENT", "KILL", "TYPE", "replica");
  }

  /** Lets the replicas connect again. */
  public void resumeReplication() {
    // SYNC stays denied: a replica that has just fallen back to it would never acknowledge.
    call("ACL", "SETUSER", "default", "+psync");
  }

  void close() {
    server.close();
    if (proxy != null) {
      proxy.close();
    }
  }
}
