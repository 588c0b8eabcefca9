package dev.holdfast.lock.spring.actuate;

import dev.holdfast.lock.LockEvent;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockListener;
import dev.holdfast.lock.LockOptions;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Records a factory's events as the timers {@code lock.wait} and {@code lock.hold}, and the
 * counters {@code lock.timeouts} and {@code lock.losses}. They are tagged with the lock's {@link
 * LockOptions#label label} and never with its name, so their number stays bounded.
 */
final class LockMeters implements MeterBinder, AutoCloseable {
  private final LockFactory locks;
  private final List<LockListener> listeners = new CopyOnWriteArrayList<>();

  LockMeters(LockFactory locks) {
    this.locks = locks;
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    LockListener listener = event -> record(event, registry);
    listeners.add(listener);
    locks.addListener(listener);
  }

  private static void record(LockEvent event, MeterRegistry registry) {
    Tags tags =
        Tags.of(
            "lock",
            event.label().isEmpty() ? "none" : event.label(),
            "mode",
            lowerCase(event.mode()));
    Timer.Builder timer =
        switch (event.type()) {
          case ACQUIRED, TIMED_OUT, FAILED ->
              Timer.builder("lock.wait").description("Time spent waiting for locks");
          case RELEASED, LOST ->
              Timer.builder("lock.hold").description("Time for which locks were held");
        };
    timer
        .tags(tags)
        .tag("outcome", lowerCase(event.type()))
        .register(registry)
        .record(event.duration());
    // Both exist from the first event on, so that an alert sees the step from zero to one.
    Counter.builder("lock.timeouts")
        .description("Waits that ended because others held the lock")
        .tags(tags)
        .register(registry)
        .increment(event.type() == LockEvent.Type.TIMED_OUT ? 1 : 0);
    Counter.builder("lock.losses")
        .description("Holds that ended before their release")
        .tags(tags)
        .register(registry)
        .increment(event.type() == LockEvent.Type.LOST ? 1 : 0);
  }

  private static String lowerCase(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** Stops recording, and leaves the factory open. */
  @Override
  public void close() {
    listeners.forEach(locks::removeListener);
  }
}
