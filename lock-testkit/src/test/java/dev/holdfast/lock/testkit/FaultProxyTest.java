package dev.holdfast.lock.testkit;

import static dev.holdfast.lock.testkit.Direction.BOTH;
import static dev.holdfast.lock.testkit.Direction.REPLIES;
import static dev.holdfast.lock.testkit.Direction.REQUESTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ConnectException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
class FaultProxyTest {
  private static final int PATIENCE_MILLIS = 30_000;

  @AutoClose private final ServerSocket listener = new ServerSocket();
  @AutoClose private final FaultProxy proxy;
  @AutoClose private final Socket client;
  @AutoClose private final Socket server;

  FaultProxyTest() throws IOException {
    listener.bind(FreePorts.socketAddress(FreePorts.reserve()));
    proxy = FaultProxy.to(listener.getLocalPort());
    client = connect();
    server = listener.accept();
    server.setSoTimeout(PATIENCE_MILLIS);
  }

  @Test
  void passesBytesIntactAndThenTheHangUp() throws Exception {
    byte[] sent = new byte[5_000_000];
    new Random(1).nextBytes(sent);
    var received = new FutureTask<>(server.getInputStream()::readAllBytes);
    Threads.startDaemon("receiver", received);
    client.getOutputStream().write(sent);
    client.close();

    assertThat(received.get()).isEqualTo(sent);
  }

  @Test
  void holdsOneDirectionAndDeliversItInOrderOnHealing() throws IOException {
    proxy.hold(REPLIES);
    assertPasses(client, server);
    server.getOutputStream().write(new byte[] {1, 2});
    server.close();
    Polling.await().until(() -> proxy.pendingBytes(REPLIES) == 2);
    assertSilent(client);

    proxy.heal();
    assertThat(client.getInputStream().readAllBytes()).containsExactly(1, 2);
  }

  @Test
  void dropsOneDirectionAndEndsTheBrokenStreamOnHealing() throws IOException {
    proxy.hold(REQUESTS);
    client.getOutputStream().write(1);
    Polling.await().until(() -> proxy.pendingBytes(REQUESTS) == 1);
    proxy.drop(REQUESTS);
    Polling.await().until(() -> proxy.pendingBytes(REQUESTS) == 0);
    assertPasses(server, client);
    assertSilent(server);

    proxy.heal();
    assertThat(server.getInputStream().readAllBytes()).isEmpty();
  }

  @Test
  void healingSparesAConnectionThatLostNothing() throws IOException {
    proxy.drop(BOTH);
    proxy.heal();
    assertPasses(client, server);
  }

  @Test
  void delaysEachWay() throws IOException {
    proxy.delay(BOTH, Duration.ofMillis(100));
    long start = System.nanoTime();
    assertPasses(client, server);
    assertPasses(server, client);
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(200));
  }

  @Test
  void cutResetsOpenConnectionsAndAcceptsNewOnes() throws IOException {
    proxy.cut();
    assertThatThrownBy(() -> client.getInputStream().read()).isInstanceOf(SocketException.class);
    assertThat(proxy.connections()).isZero();
    assertNewConnectionWorks();
  }

  @Test
  void refusesUntilHealedOnTheSamePortAlsoWhileProcessesStart() throws IOException {
    var starts =
        new FutureTask<>(
            () -> {
              for (int i = 0; i < 30; i++) {
                new ProcessBuilder("true").start().waitFor();
              }
              return true;
            });
    Threads.startDaemon("starts", starts);
    do {
      proxy.refuse();
      assertThatThrownBy(this::connect).isInstanceOf(ConnectException.class);
      proxy.heal();
      assertNewConnectionWorks();
    } while (!starts.isDone());
  }

  @Test
  void staysClosed() {
    Network.of(List.of(proxy)).close();
    proxy.heal();
    assertThatThrownBy(this::connect).isInstanceOf(ConnectException.class);
  }

  private Socket connect() throws IOException {
    Socket socket = new Socket();
    socket.connect(FreePorts.socketAddress(proxy.port()));
    socket.setSoTimeout(PATIENCE_MILLIS);
    return socket;
  }

  private void assertNewConnectionWorks() throws IOException {
    try (Socket from = connect();
        Socket to = listener.accept()) {
      assertPasses(from, to);
    }
  }

  private static void assertPasses(Socket from, Socket to) throws IOException {
    from.getOutputStream().write(42);
    assertThat(to.getInputStream().read()).isEqualTo(42);
  }

  private static void assertSilent(Socket socket) throws IOException {
    socket.setSoTimeout(200);
    assertThatThrownBy(() -> socket.getInputStream().read())
        .isInstanceOf(SocketTimeoutException.class);
    socket.setSoTimeout(PATIENCE_MILLIS);
  }
}
