package dev.holdfast.lock.benchmarks.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.holdfast.lock.benchmarks.jmh.Costs;
import dev.holdfast.lock.benchmarks.plan.Backend;
import dev.holdfast.lock.benchmarks.plan.Link;
import dev.holdfast.lock.testkit.Direction;
import dev.holdfast.lock.testkit.FaultProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/**
 * A backend's throwaway servers, and a loopback address at which the measured JVM can read what
 * they have spent, or have one frozen.
 */
public final class Site implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final Duration EACH_WAY = Duration.ofNanos(500_000);

  private final Servers servers;
  private final List<FaultProxy> proxies;
  private final HttpServer control;

  private Site(Servers servers) throws IOException {
    this.servers = servers;
    this.proxies = servers.ports().stream().map(FaultProxy::to).toList();
    proxies.forEach(proxy -> proxy.delay(Direction.BOTH, EACH_WAY));
    this.control = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    control.createContext("/", this::answer);
    control.start();
  }

  /** Starts the servers of any backend but the in-JVM one. */
  public static Site start(Backend backend) throws IOException, InterruptedException {
    return new Site(
        switch (backend) {
          case REDIS -> RedisServers.standalone();
          case REDLOCK -> RedisServers.redLock();
          case ZOOKEEPER, HAZELCAST -> new JavaServer(backend);
          case SENTINEL -> RedisServers.sentinel();
          case CLUSTER -> RedisServers.cluster();
          case LOCAL -> throw new IllegalArgumentException("In-JVM locks have no servers");
        });
  }

  /** Waits until the servers grant locks, and returns their URL. */
  public String url(Link link) throws InterruptedException {
    servers.setFrozen(false);
    servers.awaitReady();
    List<Integer> ports =
        link == Link.DELAYED ? proxies.stream().map(FaultProxy::port).toList() : servers.ports();
    return servers.url(ports.stream().map(port -> LOOPBACK + ":" + port).collect(joining(",")));
  }

  /** Returns the address to which a request's name is appended. */
  public String control() {
    return "http://" + LOOPBACK + ":" + control.getAddress().getPort() + "/";
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = Long.toString(carryOut(exchange.getRequestURI().getPath())).getBytes(UTF_8);
      exchange.sendResponseHeaders(200, body.length);
      exchange.getResponseBody().write(body);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private long carryOut(String request) throws InterruptedException {
    return switch (request) {
      case "/cpu" -> servers.pids().stream().mapToLong(Costs::cpuMicros).sum();
      case "/commands" -> servers.commands();
      default -> {
        servers.setFrozen(request.equals("/freeze"));
        yield 0;
      }
    };
  }

  @Override
  public void close() {
    control.stop(0);
    proxies.forEach(FaultProxy::close);
    servers.close();
  }
}
