package dev.holdfast.lock.core.spi;

import dev.holdfast.lock.Capability;
import dev.holdfast.lock.Holder;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** One namespace of one store. Names come without the namespace, and are already validated. */
public interface Store extends AutoCloseable {
  /** Returns the kind of store and its address, for messages. It never holds a password. */
  String description();

  /** Returns what this store can do. The engine asks for nothing else. */
  Set<Capability> capabilities();

  /**
   * Says whether the store lives in this JVM and completes each future before returning it. Its
   * claims must take a release after {@link #close}, which is how abandoned ones end.
   */
  default boolean isInProcess() {
    return false;
  }

  /** Returns the way for waiting threads to do this store's I/O. */
  default Pump pump() {
    return Pump.NONE;
  }

  /** Prepares a claim, with no I/O. */
  Claim claim(ClaimSpec spec, Signals signals);

  /** Lists the live holders of a name, in every mode. */
  CompletableFuture<List<Holder>> holders(String name);

  /**
   * Lists the live holders of all names. A scan may outlast the {@code timeout}, so here the store
   * must itself fail the future when one step gets no answer.
   */
  CompletableFuture<List<Holder>> holders();

  /** Ends exactly that grant and wakes its waiters. Answers false if it had already ended. */
  CompletableFuture<Boolean> evict(Holder holder);

  /**
   * Moves a job's marker, which never expires, up to {@code tick} in one atomic step.
   *
   * @param tick digits of a fixed width, so that later ticks sort later as text
   * @param caller unique to one call; the marker keeps it, so that a repeat can be recognised
   * @return whether the marker was absent or older, or is this same tick from this same caller
   */
  CompletableFuture<Boolean> advance(String job, String tick, String caller);

  /**
   * Stops the store's threads, and closes its client unless the application supplied it. Claims
   * that were not released may still have a thread at work under them: they must last until their
   * time runs out, and must end then.
   */
  @Override
  void close();
}
