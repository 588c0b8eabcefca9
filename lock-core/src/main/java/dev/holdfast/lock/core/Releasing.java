package dev.holdfast.lock.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.Release;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Releases a claim, and keeps at it until the store confirms: some stores keep a claim for as long
 * as its client lives. The caller hears after the timeout at the latest.
 */
final class Releasing {
  private static final Logger log = LoggerFactory.getLogger(Releasing.class);
  private static final long PROMPT_RETRY = MILLISECONDS.toNanos(250);

  private final Context context;
  private final String name;
  private final Claim claim;
  private final long start;
  private final CompletableFuture<Release> result = new CompletableFuture<>();
  private int tries;

  /** How long the store took to answer at all. A late attempt may have been held up as long. */
  private long confirmedAfter = -1;

  private Releasing(Context context, String name, Claim claim) {
    this.context = context;
    this.name = name;
    this.claim = claim;
    this.start = context.scheduler.now();
  }

  /** The result never fails, and is {@link Release#ABSENT} only where that proves a loss. */
  static CompletableFuture<Release> start(Context context, String name, Claim claim) {
    Releasing releasing = new Releasing(context, name, claim);
    context.gates.releasesUnderWay.incrementAndGet();
    releasing.tryOnce();
    return releasing.result;
  }

  private void tryOnce() {
    // In process, a bare hold takes a name with no gate for free, so no claim may outlast its gate.
    if (context.gates.isClosed() && !context.inProcess) {
      result.complete(Release.DONE);
      return;
    }
    var unused = context.callInTime(claim::release).whenComplete(this::onAnswer);
  }

  private void onAnswer(Release answer, @Nullable Throwable failure) {
    boolean isFirst = tries++ == 0;
    if (failure == null) {
      confirm();
      // A repeat finds nothing where an earlier try worked and only its answer was lost.
      result.complete(isFirst ? answer : Release.DONE);
      if (answer == Release.UNSETTLED && elapsed() - confirmedAfter < context.lease) {
        context.scheduler.after(Backoff.delay(tries, PROMPT_RETRY * 2), this::tryOnce);
      }
      return;
    }
    if (isFirst) {
      context.scheduler.afterEither(
          result, context.timeout - elapsed(), () -> letCallerGo(failure));
    }
    long longest = elapsed() < context.lease ? PROMPT_RETRY : context.lease / 2;
    context.scheduler.after(Backoff.delay(tries - 1, longest), this::tryOnce);
  }

  private void confirm() {
    if (confirmedAfter < 0) {
      confirmedAfter = elapsed();
      context.gates.releasesUnderWay.decrementAndGet();
    }
  }

  private void letCallerGo(Throwable failure) {
    if (result.complete(Release.DONE)) {
      log.warn(
          "{}. Retrying in the background.",
          context.explain("release lock " + Names.quote(name), failure).getMessage());
    }
  }

  private long elapsed() {
    return context.scheduler.now() - start;
  }
}
