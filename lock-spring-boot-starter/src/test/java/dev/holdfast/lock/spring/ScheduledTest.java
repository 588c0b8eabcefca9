package dev.holdfast.lock.spring;

import static dev.holdfast.lock.spring.TestApp.LONG;
import static dev.holdfast.lock.spring.TestApp.eventually;
import static dev.holdfast.lock.spring.TestApp.pause;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockTimeoutException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.scheduling.config.ScheduledTask;
import org.springframework.scheduling.config.ScheduledTaskHolder;
import reactor.core.publisher.Mono;

@Execution(ExecutionMode.CONCURRENT)
class ScheduledTest {
  @EnableAsync
  @EnableScheduling
  static class Scheduler {
    @Bean
    ThreadPoolTaskScheduler taskScheduler(@Value("${late:0}") long late) {
      ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
      scheduler.setClock(Clock.offset(Clock.systemUTC(), Duration.ofMillis(-late)));
      return scheduler;
    }

    @Bean
    ThreadPoolTaskExecutor taskExecutor() {
      return new ThreadPoolTaskExecutor();
    }
  }

  abstract static class Job {
    private final List<String> runs = new CopyOnWriteArrayList<>();

    List<String> runs() {
      return runs;
    }
  }

  static class AsyncCron extends Job {
    @Async
    @Scheduled(cron = "${job.cron}", zone = "${job.zone}")
    @DistributedLock
    void run() {
      runs().add("run");
    }
  }

  static class FixedRate extends Job {
    @Scheduled(fixedRateString = "${job.rate}")
    @DistributedLock
    void run() {
      runs().add("run");
    }
  }

  static class Reactive extends Job {
    @Scheduled(cron = "* * * * * *")
    @DistributedLock
    Mono<Void> run() {
      return Mono.fromRunnable(() -> runs().add("run"));
    }
  }

  /** A second run of any tick would make more runs than there were ticks. */
  @ParameterizedTest
  @ValueSource(classes = {AsyncCron.class, FixedRate.class, Reactive.class})
  void eachTickRunsOnceThoughOneInstanceIsLate(Class<? extends Job> job) {
    String url = TestApp.freshUrl();
    List<String> schedule = List.of("job.cron=* * * * * *", "job.zone=Asia/Kolkata", "job.rate=1s");
    long first = Instant.now().getEpochSecond();
    try (TestApp punctual = TestApp.at(url, schedule, Scheduler.class, job);
        TestApp late =
            TestApp.at(
                url,
                Stream.concat(schedule.stream(), Stream.of("late=500")).toList(),
                Scheduler.class,
                job)) {
      Supplier<Integer> runs =
          () -> punctual.bean(job).runs().size() + late.bean(job).runs().size();

      eventually(() -> runs.get() >= 6);
      assertThat((long) runs.get()).isLessThanOrEqualTo(Instant.now().getEpochSecond() - first + 1);
    }
  }

  /** These fire once a year, so each test fires them itself, as the scheduler would. */
  static class Yearly extends Job {
    @Scheduled(cron = "@yearly")
    @DistributedLock("report")
    int run() {
      runs().add("run");
      return 1;
    }
  }

  static class RenamedYearly extends Job {
    @Scheduled(cron = "@yearly")
    @DistributedLock("report")
    void renamed() {
      runs().add("renamed");
    }
  }

  static class Caller {
    @Autowired Yearly yearly;

    @Scheduled(cron = "@yearly")
    void run() {
      yearly.run();
    }
  }

  static class Sharing extends Job {
    @Scheduled(cron = "@yearly")
    @DistributedLock("shared")
    void first() {
      runs().add("first");
    }

    @Scheduled(cron = "@yearly")
    @DistributedLock("shared")
    void second() {
      runs().add("second");
    }
  }

  static class Delayed extends Job {
    @Scheduled(initialDelay = 1, fixedDelay = 1, timeUnit = TimeUnit.DAYS)
    @DistributedLock("delayed")
    void run() {
      runs().add("run");
    }
  }

  static class Queued extends Job {
    @Async
    @Scheduled(initialDelay = 86_400_000, fixedRate = 100)
    @DistributedLock
    void run() {
      runs().add("run");
    }
  }

  static void fireAll(TestApp app) {
    app.bean(ScheduledTaskHolder.class).getScheduledTasks().stream()
        .map(ScheduledTask::getTask)
        .forEach(task -> task.getRunnable().run());
  }

  @Test
  void aTickBelongsToTheKeyWhateverTheMethodIsCalled() {
    String url = TestApp.freshUrl();
    try (TestApp old = TestApp.at(url, List.of(), Scheduler.class, Yearly.class);
        TestApp upgraded = TestApp.at(url, List.of(), Scheduler.class, RenamedYearly.class)) {
      fireAll(old);
      fireAll(old);
      fireAll(upgraded);
      assertThat(old.bean(Job.class).runs()).containsExactly("run");
      assertThat(upgraded.bean(Job.class).runs()).isEmpty();
    }
  }

  @Test
  void methodsThatShareALockKeepTheirOwnTicks() {
    try (TestApp app = TestApp.of(Scheduler.class, Sharing.class)) {
      fireAll(app);
      fireAll(app);
      assertThat(app.bean(Job.class).runs()).containsExactlyInAnyOrder("first", "second");
    }
  }

  @Test
  void aCallByTheApplicationOrByAnotherJobNeedsNoTickAndUsesNone() {
    try (TestApp app = TestApp.of(Scheduler.class, Yearly.class, Caller.class)) {
      Yearly job = app.bean(Yearly.class);
      job.run();
      fireAll(app);
      assertThat(job.runs()).hasSize(3);
      fireAll(app);
      job.run();
      assertThat(job.runs()).hasSize(5);
    }
  }

  @Test
  void aBusyJobSkipsAndLeavesItsTick() {
    try (TestApp app = TestApp.of(Scheduler.class, Yearly.class, Delayed.class)) {
      Lease both = app.other.all(List.of("report", "delayed")).acquireAsync(LONG).join();
      fireAll(app);
      assertThatThrownBy(app.bean(Yearly.class)::run).isInstanceOf(LockTimeoutException.class);
      both.close();
      fireAll(app);
      fireAll(app);
      assertThat(app.bean(Yearly.class).runs()).hasSize(1);
      assertThat(app.bean(Delayed.class).runs()).hasSize(2);
    }
  }

  @Test
  void aRunThatWaitsInTheAsyncQueueKeepsTheTickThatItWasFiredFor() {
    String url = TestApp.freshUrl();
    try (TestApp backlogged = TestApp.at(url, List.of(), Scheduler.class, Queued.class);
        TestApp idle = TestApp.at(url, List.of(), Scheduler.class, Queued.class)) {
      ThreadPoolTaskExecutor executor = backlogged.bean(ThreadPoolTaskExecutor.class);
      CompletableFuture<Void> backlog = new CompletableFuture<>();
      executor.execute(backlog::join);
      fireAll(backlogged);
      fireAll(idle);
      eventually(() -> idle.bean(Job.class).runs().size() == 1);
      pause(250);
      backlog.complete(null);
      assertThat(executor.submit(() -> {})).succeedsWithin(LONG);
      assertThat(backlogged.bean(Job.class).runs()).isEmpty();
    }
  }
}
