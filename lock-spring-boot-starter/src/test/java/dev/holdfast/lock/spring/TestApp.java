package dev.holdfast.lock.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.spring.autoconfigure.LockAutoConfiguration;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/**
 * A small application on {@code local:}, beside another factory that stands for a second instance.
 */
public final class TestApp implements AutoCloseable {
  public static final Duration LONG = Duration.ofSeconds(20);

  public final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext();
  public final LockFactory other;

  private TestApp(String url) {
    other = LockFactory.open(url);
  }

  public static String freshUrl() {
    return "local:?namespace=" + UUID.randomUUID();
  }

  public static TestApp of(Class<?>... beans) {
    return at(freshUrl(), List.of(), beans);
  }

  public static TestApp with(List<String> properties, Class<?>... beans) {
    return at(freshUrl(), properties, beans);
  }

  public static TestApp at(String url, List<String> properties, Class<?>... beans) {
    TestApp app = new TestApp(url);
    TestPropertyValues.of("lock.url=" + url).and(properties).applyTo(app.context);
    app.context.register(beans);
    app.context.register(
        AopAutoConfiguration.class,
        LockAutoConfiguration.class,
        DistributedLockAutoConfiguration.class);
    try {
      app.context.refresh();
    } catch (RuntimeException e) {
      app.other.close();
      throw e;
    }
    return app;
  }

  public <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  /** Returns the names that are held now. */
  public List<String> held() {
    return other.holders().stream().map(Holder::name).sorted().toList();
  }

  public void awaitHeld(String... names) {
    eventually(() -> held().equals(List.of(names)));
  }

  /** Holds a name from the other instance. */
  public Lease occupy(String name) {
    return other.get(name).acquireAsync(LONG).join();
  }

  /** Takes a name from its holder. Unlike a short lease, this cannot strike too early. */
  public void revoke(String name) {
    assertThat(other.get(name).holders()).singleElement().matches(other::forceRelease);
  }

  /** As {@link #revoke(String)}, and waits until the holder knows. */
  public void revoke(String name, Lease lease) {
    revoke(name);
    outlive(lease);
  }

  public static void eventually(Callable<Boolean> condition) {
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(LONG)
        .until(condition);
  }

  /** Waits for a lease to be lost. */
  public static void outlive(Lease lease) {
    eventually(() -> !lease.isValid());
  }

  public static void pause(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  public static CompletableFuture<Void> inThread(Runnable work) {
    return CompletableFuture.runAsync(work, task -> new Thread(task).start());
  }

  /** Runs the work on this many threads at once, and fails if any of them does. */
  public static void race(int threads, IntConsumer work) {
    CompletableFuture<Void> go = new CompletableFuture<>();
    List<CompletableFuture<Void>> runs =
        IntStream.range(0, threads)
            .mapToObj(
                i ->
                    inThread(
                        () -> {
                          go.join();
                          work.accept(i);
                        }))
            .toList();
    go.complete(null);
    runs.forEach(CompletableFuture::join);
  }

  @Override
  public void close() {
    context.close();
    other.close();
  }
}
