package dev.holdfast.lock.examples.shop;

import java.time.Clock;
import java.time.Duration;
import org.springframework.boot.task.ThreadPoolTaskSchedulerCustomizer;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Makes every cron job of an instance fire 500 ms late. */
public final class LateTimer implements ThreadPoolTaskSchedulerCustomizer {
  @Override
  public void customize(ThreadPoolTaskScheduler scheduler) {
    scheduler.setClock(Clock.offset(Clock.systemUTC(), Duration.ofMillis(-500)));
  }
}
