package dev.holdfast.lock.testkit.zookeeper;

import static dev.holdfast.lock.testkit.FreePorts.HOST;
import static dev.holdfast.lock.testkit.Polling.await;
import static java.util.stream.Collectors.joining;

import dev.holdfast.lock.testkit.FaultProxy;
import dev.holdfast.lock.testkit.FreePorts;
import dev.holdfast.lock.testkit.Network;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.curator.test.DirectoryUtils;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.QuorumConfigBuilder;
import org.apache.curator.test.TestingZooKeeperServer;
import org.apache.zookeeper.client.FourLetterWordMain;
import org.apache.zookeeper.common.X509Exception;

/**
 * ZooKeeper servers inside this JVM, numbered from 0. They listen on loopback only, run no admin
 * server, keep their data over a restart, and agree to any session timeout from two ticks to ten
 * minutes.
 */
public final class ZooKeeperEnsemble implements AutoCloseable {
  /** How late a session may expire, unless another tick is given. */
  public static final Duration USUAL_TICK = Duration.ofMillis(100);

  private record Ports(int client, int quorum, int election) {}

  private final Path directory;
  private final List<Ports> ports;
  private final List<TestingZooKeeperServer> servers = new ArrayList<>();
  private final List<Network> uplinks = new ArrayList<>();

  private ZooKeeperEnsemble(int size) {
    try {
      directory = Files.createTempDirectory("holdfast-zookeeper");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    ports =
        Stream.generate(
                () -> new Ports(FreePorts.reserve(), FreePorts.reserve(), FreePorts.reserve()))
            .limit(size)
            .toList();
  }

  /** Starts one standalone server, or an ensemble of several, with a tick of 100 ms. */
  public static ZooKeeperEnsemble start(int size) {
    return start(size, USUAL_TICK);
  }

  /** As {@link #start(int)}. Sessions expire up to one tick late. Returns once all are serving. */
  public static ZooKeeperEnsemble start(int size, Duration tick) {
    ZooKeeperEnsemble ensemble = new ZooKeeperEnsemble(size);
    try {
      for (int server = 0; server < size; server++) {
        ensemble.add(server, tick);
      }
      ensemble.awaitServing();
      return ensemble;
    } catch (Exception e) {
      ensemble.close();
      throw new IllegalStateException("ZooKeeper did not start", e);
    }
  }

  private void add(int server, Duration tick) throws Exception {
    Map<String, Object> config = new HashMap<>();
    config.put("clientPortAddress", HOST);
    config.put("minSessionTimeout", Long.toString(2 * tick.toMillis()));
    config.put("maxSessionTimeout", Long.toString(Duration.ofMinutes(10).toMillis()));
    // Ten seconds, as in the stock configuration, whatever the tick.
    config.put("syncLimit", Long.toString(Math.max(10_000 / tick.toMillis(), 2)));
    config.put("initLimit", Long.toString(Math.max(10_000 / tick.toMillis(), 2)));
    Path data = Files.createDirectories(directory.resolve(server + "/data"));
    Files.writeString(data.resolve("myid"), Integer.toString(server + 1));
    uplinks.add(ports.size() == 1 ? Network.of(List.of()) : linkToPeers(server, config));
    Ports own = ports.get(server);
    InstanceSpec spec =
        new InstanceSpec(
            data.toFile(),
            own.client,
            own.election,
            own.quorum,
            /* deleteDataDirectoryOnClose= */ false,
            server + 1,
            (int) tick.toMillis(),
            /* maxClientCnxns= */ 0,
            config,
            HOST);
    servers.add(new TestingZooKeeperServer(new QuorumConfigBuilder(spec)));
    servers.get(server).start();
  }

  /** Gives a server a view of the ensemble in which it reaches any leader through a proxy. */
  private Network linkToPeers(int server, Map<String, Object> config) {
    List<FaultProxy> proxies = new ArrayList<>();
    for (int peer = 0; peer < ports.size(); peer++) {
      int quorumPort = ports.get(peer).quorum;
      if (peer != server) {
        FaultProxy proxy = FaultProxy.to(quorumPort);
        proxies.add(proxy);
        quorumPort = proxy.port();
      }
      config.put("server." + (peer + 1), HOST + ":" + quorumPort + ":" + ports.get(peer).election);
    }
    return Network.of(proxies);
  }

  /** Returns the number of servers. */
  public int size() {
    return ports.size();
  }

  /** Returns a server's client port, which is the same after a restart. */
  public int port(int server) {
    return ports.get(server).client;
  }

  /** Returns a server's {@code host:port}. */
  public String address(int server) {
    return HOST + ":" + port(server);
  }

  /** Returns every server's address, as ZooKeeper and Curator clients take them. */
  public String connectString() {
    return IntStream.range(0, size()).mapToObj(this::address).collect(joining(","));
  }

  /** Returns {@code zookeeper://} and every server's address. */
  public String url() {
    return "zookeeper://" + connectString();
  }

  /** Waits until a server leads or stands alone, and returns its number. */
  public int leader() {
    return await()
        .ignoreExceptions()
        .until(
            () ->
                IntStream.range(0, size())
                    .filter(server -> mode(server).matches("leader|standalone"))
                    .findAny()
                    .orElse(-1),
            server -> server >= 0);
  }

  /** Waits until every server answers clients. */
  public void awaitServing() {
    await().until(() -> IntStream.range(0, size()).noneMatch(server -> mode(server).isEmpty()));
  }

  private String mode(int server) {
    try {
      return command(server, "srvr")
          .lines()
          .filter(line -> line.startsWith("Mode: "))
          .map(line -> line.substring("Mode: ".length()))
          .collect(joining());
    } catch (UncheckedIOException down) {
      return "";
    }
  }

  /** Sends a server a four-letter command, such as {@code wchp} for its watches by path. */
  public String command(int server, String word) {
    try {
      return FourLetterWordMain.send4LetterWord(HOST, port(server), word);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (X509Exception.SSLContextException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Returns the path from a follower to its leader. A follower whose traffic is held or dropped
   * goes on answering reads for ten seconds. Elections do not pass this way.
   */
  public Network uplink(int server) {
    return uplinks.get(server);
  }

  /** Stops a server, which drops its connections and ends no session. */
  public void kill(int server) {
    servers.get(server).kill();
  }

  /** Starts a server again, stopping it first if it runs. It serves once it is in a quorum. */
  public void restart(int server) {
    try {
      servers.get(server).restart();
    } catch (Exception e) {
      throw new IllegalStateException("ZooKeeper did not restart on " + address(server), e);
    }
  }

  /** Stops every server and deletes its data. */
  @Override
  public void close() {
    try {
      for (TestingZooKeeperServer server : servers) {
        server.close();
      }
      uplinks.forEach(Network::close);
      DirectoryUtils.deleteRecursively(directory.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
