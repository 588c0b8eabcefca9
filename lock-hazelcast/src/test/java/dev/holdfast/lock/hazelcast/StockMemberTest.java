package dev.holdfast.lock.hazelcast;

import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.core.server.HazelcastMemberStarter;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.testkit.ChildJvm;
import dev.holdfast.lock.testkit.FreePorts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A member whose class path is Hazelcast's jar and nothing else. */
class StockMemberTest {
  private static final String CONFIG =
      """
      hazelcast:
        properties:
          hazelcast.phone.home.enabled: false
          hazelcast.socket.bind.any: false
          hazelcast.local.localAddress: 127.0.0.1
          hazelcast.logging.type: none
        network:
          port: {port: %d, auto-increment: false}
          join:
            auto-detection: {enabled: false}
            multicast: {enabled: false}
      """;

  @Test
  void needsNoneOfOurClasses(@TempDir Path directory) throws Exception {
    int port = FreePorts.reserve();
    Path config = Files.writeString(directory.resolve("member.yaml"), CONFIG.formatted(port));
    Path jar =
        Path.of(
            HazelcastMemberStarter.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
    List<String> flags = List.of("-cp", jar.toString(), "-Dhazelcast.config=" + config);
    String url = "hazelcast://%s:%d?timeout=60s".formatted(FreePorts.HOST, port);

    try (ChildJvm member = ChildJvm.start(flags, HazelcastMemberStarter.class);
        LockFactory a = LockFactory.open(url);
        LockFactory b = LockFactory.open(url)) {
      Lease writer = a.get("stock").acquire(Duration.ZERO);
      CompletableFuture<Lease> reader = b.readWrite("stock").readLock().acquireAsync(ofSeconds(60));
      assertThat(b.semaphore("stock", 2).tryAcquire(Duration.ofMillis(300))).isEmpty();
      assertThat(reader).isNotDone();
      writer.close();
      reader.get(60, SECONDS).close();

      assertThat(a.runOnce("report", Instant.EPOCH, () -> {})).isTrue();
      assertThat(b.runOnce("report", Instant.EPOCH, () -> {})).isFalse();

      Lease seat = a.semaphore("seats", 2).acquire(Duration.ZERO);
      List<Holder> holders = b.holders();
      assertThat(holders).extracting(Holder::name).containsExactly("seats");
      assertThat(b.forceRelease(holders.get(0))).isTrue();
      assertThatThrownBy(seat::close).isInstanceOf(LockLostException.class);
      assertThat(member.isAlive()).isTrue();
    }
  }
}
