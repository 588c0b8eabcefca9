package dev.holdfast.lock.spring;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockTimeoutException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.aop.ProxyMethodInvocation;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** Holds a lock for one subscription to the {@code Mono} or {@code Flux} that a method returns. */
final class ReactiveCall {
  /** Where Micrometer keeps the current observation in a Reactor context. */
  private static final String OBSERVATION = "micrometer.observation";

  private final AsyncCall call;

  /** The subscription, and the thread that is inside the body: a cancellation waits for that. */
  private final AtomicInteger users = new AtomicInteger(1);

  private ReactiveCall(AsyncCall call) {
    this.call = call;
  }

  static Object assemble(LockServices services, LockedMethod method, MethodInvocation invocation) {
    ProxyMethodInvocation original = (ProxyMethodInvocation) invocation;
    return asDeclared(
        method,
        Flux.defer(
            () -> {
              Firing firing = Firing.of(method, invocation);
              Flux<Object> guarded =
                  Flux.deferContextual(
                      context -> {
                        MethodInvocation once = original.invocableClone();
                        Optional<ReactiveTransaction> transaction =
                            ReactiveTransaction.in(context)
                                .filter(
                                    callers ->
                                        services.transactions.joins(
                                            method, once, callers::isolation));
                        AsyncCall call =
                            new AsyncCall(
                                services,
                                method,
                                once,
                                firing,
                                context.getOrDefault(OBSERVATION, null));
                        return new ReactiveCall(call).guard(transaction);
                      });
              Duration early = firing.timeUntilDue();
              return early.isZero() ? guarded : guarded.delaySubscription(early);
            }));
  }

  /**
   * The innermost advice, which sees the method's own transaction. That puts off the body until it
   * has begun, perhaps on another thread, and goes on to commit or roll back after a cancellation.
   */
  static Object guardBody(LockedMethod method, MethodInvocation invocation) {
    return asDeclared(
        method,
        Flux.deferContextual(
            context ->
                context
                    .get(ReactiveCall.class)
                    .proceed(
                        ((ProxyMethodInvocation) invocation).invocableClone(),
                        ReactiveTransaction.in(context))));
  }

  private static Object asDeclared(LockedMethod method, Flux<Object> values) {
    return method.kind == ResultKind.MONO ? values.singleOrEmpty() : values;
  }

  private static Flux<Object> resultOf(LockedCall.Step step) {
    try {
      return step.run() instanceof Publisher<?> result ? Flux.from(result) : Flux.empty();
    } catch (Throwable e) {
      return Flux.error(e);
    }
  }

  private Flux<Object> guard(Optional<ReactiveTransaction> transaction) {
    return Mono.fromFuture(call.admission(), true)
        .map(admitted -> admitted ? work(transaction) : Flux.empty())
        .onErrorResume(
            LockTimeoutException.class,
            busy ->
                Mono.fromFuture(call.finish(busy), true)
                    .map(finished -> resultOf(() -> call.busy(busy))))
        .flatMapMany(Function.identity())
        .onErrorResume(this::finish)
        .concatWith(Mono.defer(() -> finish(null)))
        .doFinally(signal -> leave());
  }

  /** A loss cancels the work, after which the release reports it. */
  private Flux<Object> work(Optional<ReactiveTransaction> transaction) {
    Lease lease = call.lease();
    return proceed(call.invocation, transaction)
        .takeUntilOther(Mono.create(loss -> lease.onLost(() -> loss.success(lease))))
        .contextWrite(Context.of(Lease.class, lease, ReactiveCall.class, this))
        .contextWrite(
            call.observation
                .hold()
                .map(hold -> Context.of(OBSERVATION, hold))
                .orElse(Context.empty()));
  }

  /** Goes on unless the call has ended, and keeps the lock while this thread is in the body. */
  private Flux<Object> proceed(
      MethodInvocation invocation, Optional<ReactiveTransaction> transaction) {
    return Flux.from(
        subscriber -> {
          if (users.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
            Flux.never().subscribe(subscriber);
            return;
          }
          try {
            resultOf(
                    () -> {
                      transaction.ifPresent(joined -> joined.holdUntilEnd(call));
                      return call.proceed(call.lease(), invocation);
                    })
                .subscribe(subscriber);
          } finally {
            leave();
          }
        });
  }

  private Mono<Object> finish(@Nullable Throwable failure) {
    return Mono.fromFuture(call.finish(failure), true)
        .flatMap(outcome -> outcome.map(Mono::error).orElse(Mono.empty()));
  }

  // Only a cancelled call is still to be finished here, and nobody is left to hear of it.
  @SuppressWarnings("FutureReturnValueIgnored")
  private void leave() {
    if (users.decrementAndGet() == 0) {
      call.finish(new CancellationException());
    }
  }
}
