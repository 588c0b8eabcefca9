package dev.holdfast.lock.core;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.LockLostException;
import dev.holdfast.lock.core.spi.Claim;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The holds of several names, as one lease. */
final class Bundle extends Grip {
  private final List<String> names;
  private final List<? extends Grip> parts;

  /** The names are sorted, and the parts are in their order. */
  Bundle(List<String> names, List<? extends Grip> parts) {
    this.names = names;
    this.parts = parts;
  }

  static CompletableFuture<@Nullable Void> releaseAll(List<? extends Grip> grips) {
    return CompletableFuture.allOf(
        grips.stream().map(Grip::release).toArray(CompletableFuture[]::new));
  }

  /** Makes the loss of one part end the others, which would else be renewed for nobody. */
  Bundle tied() {
    watch(
        lost -> {
          if (lost) {
            lose("another name of the same lease was lost");
          }
        });
    return this;
  }

  @Override
  public boolean isValid() {
    return parts.stream().allMatch(Grip::isValid);
  }

  @Override
  CompletableFuture<@Nullable Void> release() {
    return releaseAll(parts);
  }

  @Override
  void lose(String reason) {
    parts.forEach(part -> part.lose(reason));
  }

  @Override
  LockLostException lostException() {
    return parts.stream().filter(part -> !part.isValid()).findFirst().orElseThrow().lostException();
  }

  @Override
  void watch(Watcher watcher) {
    AtomicInteger open = new AtomicInteger(parts.size());
    Watcher each =
        lost -> {
          if (lost ? open.getAndSet(-1) > 0 : open.decrementAndGet() == 0) {
            watcher.ended(lost);
          }
        };
    parts.forEach(part -> part.watch(each));
  }

  @Override
  public long fencingToken() {
    context().require(Capability.FENCING);
    throw new IllegalStateException(
        "This lease holds " + names.size() + " names: call fencingToken(name)");
  }

  @Override
  Grip part(String name) {
    int index = Collections.binarySearch(names, name);
    if (index < 0) {
      throw notHeld(name);
    }
    return parts.get(index);
  }

  @Override
  Claim forDowngrade() {
    throw new IllegalStateException("Names are downgraded one by one");
  }

  @Override
  Context context() {
    return parts.get(0).context();
  }

  @Override
  boolean isOwnedByThread() {
    return parts.get(0).isOwnedByThread();
  }

  @Override
  public String toString() {
    return "Lease[" + Names.quote(names.get(0)) + " and " + (names.size() - 1) + " more]";
  }
}
