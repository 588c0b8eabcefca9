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
import reactor.core.publisher.Operators;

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
                            ReactiveTransaction.joinedBy(
                                services.transactions, method, once, context);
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

  /** The innermost advice, so that the method's own reactive transaction fails on a lost lock. */
  static @Nullable Object failIfLost(LockedMethod method, MethodInvocation invocation)
      throws Throwable {
    Mono<Object> check =
        Mono.deferContextual(
            context -> {
              method.requireValid(context.get(Lease.class));
              return Mono.empty();
            });
    return asDeclared(method, publisher(invocation.proceed()).concatWith(check));
  }

  private static Object asDeclared(LockedMethod method, Flux<Object> values) {
    return method.kind == ResultKind.MONO ? values.singleOrEmpty() : values;
  }

  private static Flux<Object> publisher(@Nullable Object result) {
    return result == null ? Flux.empty() : Flux.from((Publisher<?>) result);
  }

  private Flux<Object> guard(Optional<ReactiveTransaction> transaction) {
    return Mono.fromFuture(call.admission(), true)
        .map(admitted -> admitted ? work(transaction) : Flux.empty())
        .onErrorResume(
            LockTimeoutException.class,
            busy -> Mono.fromFuture(call.finish(busy), true).map(finished -> whenBusy(busy)))
        .flatMapMany(Function.identity())
        .onErrorResume(this::finish)
        .concatWith(Mono.defer(() -> finish(null)))
        .doFinally(signal -> leave());
  }

  private Flux<Object> whenBusy(LockTimeoutException busy) {
    try {
      return publisher(call.busy(busy));
    } catch (Throwable e) {
      return Flux.error(e);
    }
  }

  private Flux<Object> work(Optional<ReactiveTransaction> transaction) {
    Lease lease = call.lease();
    return Flux.<Object>from(
            subscriber -> {
              if (users.getAndUpdate(count -> count == 0 ? 0 : count + 1) == 0) {
                Operators.complete(subscriber);
                return;
              }
              try {
                transaction.ifPresent(joined -> joined.holdUntilEnd(call));
                body(lease).subscribe(subscriber);
              } finally {
                leave();
              }
            })
        .takeUntilOther(Mono.create(loss -> lease.onLost(() -> loss.error(call.method.lost()))))
        .contextWrite(
            context ->
                call.observation
                    .hold()
                    .map(hold -> context.put(OBSERVATION, hold))
                    .orElse(context)
                    .put(Lease.class, lease));
  }

  private Flux<Object> body(Lease lease) {
    try {
      return publisher(call.proceed(lease));
    } catch (Throwable e) {
      return Flux.error(e);
    }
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
