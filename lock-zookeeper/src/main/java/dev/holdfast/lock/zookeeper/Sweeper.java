package dev.holdfast.lock.zookeeper;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.core.spi.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Deletes the nodes of names that were shared and have gone idle. Doing so with each release would
 * mostly fail, and take a whole batch with it. Servers reap containers too, but by default only
 * 10,000 a minute.
 */
final class Sweeper {
  private final Set<String> paths = ConcurrentHashMap.newKeySet();

  void add(String path) {
    paths.add(path);
  }

  /** Deletes those that Holdfast made and that are empty. The future never fails. */
  CompletableFuture<?> sweep(Session session) {
    List<CompletableFuture<?>> deletions = new ArrayList<>();
    for (String path : List.copyOf(paths)) {
      paths.remove(path);
      deletions.add(
          session
              .read(path)
              .thenCompose(
                  node ->
                      node != null
                              && node.stat().getNumChildren() == 0
                              && node.text().equals(Session.OUR_MARK)
                          ? session.deleteIfEmpty(path)
                          : completedFuture(false))
              .exceptionally(
                  failure ->
                      Failures.unwrap(failure) instanceof LockUnavailableException
                          && paths.add(path)));
    }
    return CompletableFuture.allOf(deletions.toArray(CompletableFuture<?>[]::new));
  }
}
