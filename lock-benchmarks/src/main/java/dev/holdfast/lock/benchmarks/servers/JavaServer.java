package dev.holdfast.lock.benchmarks.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.hazelcast.instance.impl.HazelcastInstanceProxy;
import com.hazelcast.spi.impl.NodeEngine;
import dev.holdfast.lock.benchmarks.jmh.JvmFlags;
import dev.holdfast.lock.benchmarks.plan.Backend;
import dev.holdfast.lock.testkit.ChildJvm;
import dev.holdfast.lock.testkit.hazelcast.HazelcastCluster;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.apache.zookeeper.client.FourLetterWordMain;

/** One ZooKeeper server or Hazelcast member with stock settings, in a JVM of its own. */
final class JavaServer implements Servers {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int STOCK_TICK_MILLIS = 2000;

  private final Backend backend;
  private final ChildJvm jvm;
  private final int port;

  JavaServer(Backend backend) throws InterruptedException {
    List<String> flags = new ArrayList<>(JvmFlags.of(backend));
    flags.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=error");
    this.backend = backend;
    this.jvm = ChildJvm.start(flags, JavaServer.class, backend.name());
    this.port = Integer.parseInt(jvm.readLine());
  }

  @Override
  public List<Integer> ports() {
    return List.of(port);
  }

  @Override
  public String url(String addresses) {
    return backend + "://" + addresses;
  }

  @Override
  public List<Long> pids() {
    return List.of(jvm.pid());
  }

  @Override
  public long commands() throws InterruptedException {
    jvm.send("");
    return Long.parseLong(jvm.readLine());
  }

  @Override
  public void close() {
    jvm.close();
  }

  /** Prints the port, and then the count of commands for each line of input. */
  public static void main(String[] args) throws Exception {
    LongSupplier commands =
        Backend.valueOf(args[0]) == Backend.ZOOKEEPER ? startZooKeeper() : startHazelcast();
    new BufferedReader(new InputStreamReader(System.in, UTF_8))
        .lines()
        .forEach(request -> System.out.println(commands.getAsLong()));
    Runtime.getRuntime().halt(0);
  }

  private static LongSupplier startZooKeeper() throws Exception {
    Map<String, Object> loopbackOnly = Map.of("clientPortAddress", LOOPBACK);
    TestingServer server =
        new TestingServer(
            new InstanceSpec(
                null, -1, -1, -1, true, -1, STOCK_TICK_MILLIS, -1, loopbackOnly, LOOPBACK),
            true);
    System.out.println(server.getPort());
    return () -> {
      try {
        String status = FourLetterWordMain.send4LetterWord(LOOPBACK, server.getPort(), "srvr");
        return Long.parseLong(status.replaceFirst("(?s).*Received: (\\d+).*", "$1"));
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    };
  }

  private static LongSupplier startHazelcast() {
    HazelcastCluster cluster = HazelcastCluster.startForProxy();
    System.out.println(cluster.port(0));
    HazelcastInstanceProxy member = (HazelcastInstanceProxy) cluster.member(0);
    NodeEngine engine = member.getOriginal().node.getNodeEngine();
    return engine.getOperationService()::getExecutedOperationCount;
  }
}
