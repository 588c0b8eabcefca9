package dev.holdfast.lock.spring.integration;

import static dev.holdfast.lock.spring.TestApp.LONG;
import static dev.holdfast.lock.spring.TestApp.eventually;
import static dev.holdfast.lock.spring.TestApp.pause;
import static dev.holdfast.lock.spring.TestApp.race;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.holdfast.lock.Holder;
import dev.holdfast.lock.Lease;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.spring.autoconfigure.LockAutoConfiguration;
import dev.holdfast.lock.testkit.ChildJvm;
import dev.holdfast.lock.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.integration.aggregator.AggregatingMessageHandler;
import org.springframework.integration.aggregator.DefaultAggregatingMessageGroupProcessor;
import org.springframework.integration.channel.QueueChannel;
import org.springframework.integration.config.EnableIntegration;
import org.springframework.integration.leader.DefaultCandidate;
import org.springframework.integration.store.SimpleMessageStore;
import org.springframework.integration.support.MessageBuilder;
import org.springframework.integration.support.leader.LockRegistryLeaderInitiator;
import org.springframework.integration.support.locks.DefaultLockRegistry;
import org.springframework.integration.support.locks.LockRegistry;

@SuppressWarnings({"rawtypes", "unchecked"})
class LockRegistryTest {
  @AutoClose static final RedisServer redis = RedisServer.start();

  @EnableIntegration
  static class Integration {}

  final ApplicationContextRunner runner =
      new ApplicationContextRunner()
          .withPropertyValues("lock.url=" + redis.url(), "lock.timeout=20s")
          .withConfiguration(
              AutoConfigurations.of(
                  LockAutoConfiguration.class, LockRegistryAutoConfiguration.class));

  @Test
  void theRegistrysLocksAreTheFactorysAndItBacksOff() {
    runner.run(
        context -> {
          LockRegistry registry = context.getBean(LockRegistry.class);
          assertThat(
                  registry.executeLocked(
                      42,
                      () -> context.getBean(LockFactory.class).get("42").isHeldByCurrentThread()))
              .isEqualTo(true);
          assertThatThrownBy(() -> registry.obtain(new Object()))
              .hasMessageContaining("toString()");
        });
    runner
        .withBean(DefaultLockRegistry.class)
        .run(context -> assertThat(context).doesNotHaveBean(HoldfastLockRegistry.class));
  }

  /** Two instances share a store, and only their locks keep a group from being released twice. */
  @Test
  void twoAggregatorsReleaseEachGroupOnce() {
    runner
        .withUserConfiguration(Integration.class)
        .run(
            context -> {
              try (LockFactory second = LockFactory.open(redis.url() + "?timeout=20s")) {
                SimpleMessageStore store = new SimpleMessageStore();
                QueueChannel output = new QueueChannel();
                AtomicInteger overlaps = new AtomicInteger();
                Set<Object> deciding = ConcurrentHashMap.newKeySet();
                List<AggregatingMessageHandler> aggregators = new ArrayList<>();
                for (LockRegistry registry :
                    List.of(
                        context.getBean(LockRegistry.class), new HoldfastLockRegistry(second))) {
                  AggregatingMessageHandler aggregator =
                      new AggregatingMessageHandler(
                          new DefaultAggregatingMessageGroupProcessor(), store);
                  aggregator.setLockRegistry(registry);
                  aggregator.setOutputChannel(output);
                  aggregator.setReleaseStrategy(
                      group -> {
                        overlaps.addAndGet(deciding.add(group.getGroupId()) ? 0 : 1);
                        pause(1);
                        deciding.remove(group.getGroupId());
                        return group.size() == 8;
                      });
                  aggregator.setBeanFactory(context.getBeanFactory());
                  aggregator.afterPropertiesSet();
                  aggregators.add(aggregator);
                }
                race(
                    8,
                    part ->
                        IntStream.range(0, 10)
                            .forEach(
                                group ->
                                    aggregators
                                        .get(part % 2)
                                        .handleMessage(
                                            MessageBuilder.withPayload(part)
                                                .setCorrelationId(group)
                                                .build())));
                assertThat(overlaps).hasValue(0);
                assertThat(output.clear())
                    .hasSize(10)
                    .allSatisfy(
                        message ->
                            assertThat((List<Integer>) message.getPayload())
                                .containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5, 6, 7));
                assertThat(second.holders()).isEmpty();
              }
            });
  }

  /** Uses nothing of the outer class, which would start a server in a JVM that is then killed. */
  public static final class Candidate {
    private Candidate() {}

    static LockRegistryLeaderInitiator stand(LockFactory locks, String role) {
      LockRegistryLeaderInitiator initiator =
          new LockRegistryLeaderInitiator(
              new HoldfastLockRegistry(locks),
              new DefaultCandidate(UUID.randomUUID().toString(), role));
      initiator.setHeartBeatMillis(50);
      initiator.start();
      return initiator;
    }

    public static void main(String[] arguments) throws Exception {
      LockRegistryLeaderInitiator initiator = stand(LockFactory.open(arguments[0]), "killed");
      while (!initiator.getContext().isLeader()) {
        Thread.sleep(10);
      }
      System.out.println("leading");
      new CountDownLatch(1).await();
    }
  }

  @Test
  void aNewLeaderIsElectedAfterOneIsKilled() throws InterruptedException {
    String url = redis.url() + "?lease=2s&timeout=20s&namespace=election:";
    try (ChildJvm leader = ChildJvm.start(Candidate.class, url);
        LockFactory locks = LockFactory.open(url)) {
      assertThat(leader.readLine()).isEqualTo("leading");
      LockRegistryLeaderInitiator follower = Candidate.stand(locks, "killed");
      try {
        await().during(Duration.ofMillis(2500)).until(() -> !follower.getContext().isLeader());
        leader.kill();
        eventually(follower.getContext()::isLeader);
      } finally {
        follower.stop();
      }
    }
  }

  @Test
  void aLeaderThatLosesItsLockStepsDownAndCanStandAgain() throws InterruptedException {
    String url = redis.url() + "?lease=2s&timeout=20s&namespace=revoked:";
    try (LockFactory locks = LockFactory.open(url);
        LockFactory rival = LockFactory.open(url)) {
      LockRegistryLeaderInitiator leader = Candidate.stand(locks, "role");
      try {
        eventually(leader.getContext()::isLeader);
        Holder grant = rival.holders().get(0);
        CompletableFuture<Lease> usurper = rival.get("role").acquireAsync(LONG);
        assertThat(rival.forceRelease(grant)).isTrue();
        usurper.join();
        eventually(() -> !leader.getContext().isLeader());
        usurper.join().close();
        eventually(leader.getContext()::isLeader);
      } finally {
        leader.stop();
      }
    }
  }
}
