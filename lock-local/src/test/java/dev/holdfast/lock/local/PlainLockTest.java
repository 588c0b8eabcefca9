package dev.holdfast.lock.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockLostException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A {@code lock()} that met nobody, whose thread has done nothing else since. */
@SuppressWarnings("LockNotBeforeTry")
class PlainLockTest {
  private final String url = "local:?timeout=10ms&namespace=" + UUID.randomUUID();
  @AutoClose private final LockFactory locks = LockFactory.open(url);
  @AutoClose private final LockFactory other = LockFactory.open(url);
  private final Lock lock = locks.get("Aa");

  @Test
  void onlyItsOwnThreadFactoryNameAndModeUnlockIt() {
    lock.lock();

    assertThatThrownBy(CompletableFuture.runAsync(lock::unlock)::join)
        .hasCauseInstanceOf(IllegalMonitorStateException.class);
    // The two names have one hash code.
    for (Lock wrong : List.of(other.get("Aa"), locks.get("BB"), locks.readWrite("Aa").readLock())) {
      assertThatThrownBy(wrong::unlock).isInstanceOf(IllegalMonitorStateException.class);
      lock.unlock();
      lock.lock();
    }

    assertThat(other.get("Aa").tryLock()).isFalse();
    lock.unlock();
    assertThat(lock.isLocked()).isFalse();
  }

  @Test
  void nestedCodeGetsNoFreshHoldAfterAForcedRelease() {
    lock.lock();
    other.forceRelease(other.get("Aa").holders().get(0));

    assertThatThrownBy(lock::lock).isInstanceOf(LockLostException.class);
    assertThatThrownBy(lock::unlock).isInstanceOf(LockLostException.class);
    assertThat(lock.isLocked()).isFalse();
  }

  @Test
  void isReenteredByALockOnSeveralNames() {
    lock.lock();
    Lock both = locks.all(List.of("Aa", "b"));

    assertThat(both.tryLock()).isTrue();
    both.unlock();

    assertThat(locks.holders()).extracting(Holder::name).containsExactly("Aa");
    lock.unlock();
    assertThat(locks.holders()).isEmpty();
  }

  @Test
  void downgrades() {
    lock.lock();
    Lock read = locks.readWrite("Aa").readLock();

    assertThat(read.tryLock()).isTrue();
    lock.unlock();

    assertThat(locks.holders()).extracting(Holder::mode).containsExactly(HoldMode.READ);
    read.unlock();
  }
}
