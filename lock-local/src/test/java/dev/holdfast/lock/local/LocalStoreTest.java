package dev.holdfast.lock.local;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockOptions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class LocalStoreTest {
  @AutoClose private final LockFactory locks = LockFactory.open("local:?namespace=store-test:");

  @Test
  void oneReleaseAdmitsThousandsOfReadersWithoutOverflowingTheStack() throws InterruptedException {
    Lease writer = locks.get("read").acquire(ZERO);
    Lock read = locks.readWrite("read").readLock();
    List<CompletableFuture<Lease>> readers =
        Stream.generate(() -> read.acquireAsync(ofMinutes(1))).limit(3_000).toList();
    writer.close();
    assertThat(CompletableFuture.allOf(readers.toArray(CompletableFuture[]::new)))
        .succeedsWithin(ofMinutes(1));
    assertThat(read.holders()).hasSameSizeAs(readers);
    readers.forEach(reader -> reader.join().close());
    assertThat(read.holders()).isEmpty();
  }

  @Test
  void anAbandonedPermitThatExpiredDoesNotFixTheSemaphoresSize() throws InterruptedException {
    try (LockFactory old = LockFactory.open("local:?namespace=store-test:&timeout=10ms")) {
      LockOptions brief = LockOptions.defaults().withFixedLease(ofMillis(500));
      var unused = old.semaphore("size", 2, brief).acquire(ofMinutes(1));
    }
    Thread.sleep(500);
    try (Lease permit = locks.semaphore("size", 3).acquire(ZERO)) {
      assertThat(permit.isValid()).isTrue();
    }
  }
}
