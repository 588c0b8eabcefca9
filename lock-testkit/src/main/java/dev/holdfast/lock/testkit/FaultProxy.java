package dev.holdfast.lock.testkit;

import static dev.holdfast.lock.testkit.FreePorts.HOST;

import dev.holdfast.lock.testkit.Valve.Flow;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A TCP proxy from one loopback port to another, with the faults of a {@link Network}. While the
 * server is down, it accepts connections and ends them at once.
 */
public final class FaultProxy implements Network {
  private final int port;
  private final int serverPort;
  private final Valve requests = new Valve();
  private final Valve replies = new Valve();
  private final Set<Connection> connections = new HashSet<>();
  private ServerSocket listener;
  private boolean closed;

  FaultProxy(int port, int serverPort) {
    this.port = port;
    this.serverPort = serverPort;
    listen();
  }

  /** Starts a healthy proxy, on a port of its own, to the server on this loopback port. */
  public static FaultProxy to(int serverPort) {
    return new FaultProxy(FreePorts.reserve(), serverPort);
  }

  /** Returns the port that clients connect to. */
  public int port() {
    return port;
  }

  /** Returns the {@code host:port} that clients connect to. */
  public String address() {
    return HOST + ":" + port;
  }

  @Override
  public void delay(Direction direction, Duration delay) {
    select(direction, requests, replies).forEach(valve -> valve.delayNanos = delay.toNanos());
  }

  @Override
  public void hold(Direction direction) {
    select(direction, requests, replies).forEach(valve -> valve.set(Flow.HOLD));
  }

  @Override
  public void drop(Direction direction) {
    select(direction, requests, replies).forEach(valve -> valve.set(Flow.DROP));
  }

  @Override
  public synchronized void cut() {
    List.copyOf(connections).forEach(Connection::reset);
  }

  @Override
  public synchronized void refuse() {
    close(listener);
    cut();
    // A closed socket goes on listening while a thread is in accept(), or while a process that is
    // being started has a copy of it.
    FreePorts.awaitFree(port);
  }

  @Override
  public synchronized void heal() {
    delay(Direction.BOTH, Duration.ZERO);
    requests.set(Flow.OPEN);
    replies.set(Flow.OPEN);
    if (listener.isClosed() && !closed) {
      listen();
    }
  }

  @Override
  public synchronized long pendingBytes(Direction direction) {
    return connections.stream()
        .flatMap(connection -> select(direction, connection.up, connection.down).stream())
        .mapToLong(Pipe::pendingBytes)
        .sum();
  }

  @Override
  public synchronized int connections() {
    return connections.size();
  }

  @Override
  public synchronized void close() {
    closed = true;
    refuse();
  }

  private static void close(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static <T> List<T> select(Direction direction, T requests, T replies) {
    return switch (direction) {
      case REQUESTS -> List.of(requests);
      case REPLIES -> List.of(replies);
      case BOTH -> List.of(requests, replies);
    };
  }

  private void listen() {
    try {
      listener = new ServerSocket();
      listener.bind(FreePorts.socketAddress(port), 1024);
    } catch (IOException e) {
      throw new UncheckedIOException("The proxy cannot listen on " + address(), e);
    }
    ServerSocket socket = listener;
    Threads.startDaemon("proxy-accept", () -> acceptAll(socket));
  }

  private void acceptAll(ServerSocket socket) {
    while (!socket.isClosed()) {
      Socket server = new Socket();
      try {
        connect(socket, socket.accept(), server);
      } catch (IOException refusing) {
        close(server);
      }
    }
  }

  private synchronized void connect(ServerSocket source, Socket client, Socket server)
      throws IOException {
    try {
      if (source.isClosed()) {
        throw new IOException("accepted just before the proxy began to refuse");
      }
      server.connect(FreePorts.socketAddress(serverPort), 2_000);
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      connections.add(new Connection(client, server));
    } catch (IOException e) {
      close(client);
      throw e;
    }
  }

  private final class Connection {
    private final List<Socket> sockets;
    private final Pipe up;
    private final Pipe down;

    Connection(Socket client, Socket server) {
      sockets = List.of(client, server);
      up = new Pipe(client, server, requests, this::end);
      down = new Pipe(server, client, replies, this::end);
    }

    void reset() {
      try {
        for (Socket socket : sockets) {
          socket.setSoLinger(true, 0);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } finally {
        end();
      }
    }

    void end() {
      synchronized (FaultProxy.this) {
        connections.remove(this);
        sockets.forEach(FaultProxy::close);
        up.stop();
        down.stop();
      }
    }
  }
}
