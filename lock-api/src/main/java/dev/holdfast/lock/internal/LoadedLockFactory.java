package dev.holdfast.lock.internal;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockListener;
import dev.holdfast.lock.LockOptions;
import dev.holdfast.lock.ReadWriteLock;
import dev.holdfast.lock.Semaphore;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * What {@code ServiceLoader.load(LockFactory.class)} finds. It is the only such provider, so the
 * order of the classpath never decides the backend.
 */
public final class LoadedLockFactory implements LockFactory {
  private final LockFactory loaded = LockFactory.load();

  @Override
  public Lock get(String name, LockOptions options) {
    return loaded.get(name, options);
  }

  @Override
  public Lock all(Collection<String> names, LockOptions options) {
    return loaded.all(names, options);
  }

  @Override
  public ReadWriteLock readWriteAll(Collection<String> names, LockOptions options) {
    return loaded.readWriteAll(names, options);
  }

  @Override
  public Semaphore semaphore(String name, int permits, LockOptions options) {
    return loaded.semaphore(name, permits, options);
  }

  @Override
  public boolean runOnce(String job, Instant tick, Runnable work) {
    return loaded.runOnce(job, tick, work);
  }

  @Override
  public CompletableFuture<Boolean> claimTick(String job, Instant tick) {
    return loaded.claimTick(job, tick);
  }

  @Override
  public List<Holder> holders() {
    return loaded.holders();
  }

  @Override
  public boolean forceRelease(Holder holder) {
    return loaded.forceRelease(holder);
  }

  @Override
  public Set<Capability> capabilities() {
    return loaded.capabilities();
  }

  @Override
  public void addListener(LockListener listener) {
    loaded.addListener(listener);
  }

  @Override
  public void removeListener(LockListener listener) {
    loaded.removeListener(listener);
  }

  @Override
  public void close() {
    loaded.close();
  }

  @Override
  public String toString() {
    return loaded.toString();
  }
}
