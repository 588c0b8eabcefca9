package dev.holdfast.lock.redis.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.lock.HoldMode;
import dev.holdfast.lock.Holder;
import dev.holdfast.lock.core.spi.Access;
import dev.holdfast.lock.core.spi.Answer;
import dev.holdfast.lock.core.spi.Claim;
import dev.holdfast.lock.core.spi.ClaimSpec;
import dev.holdfast.lock.core.spi.Release;
import dev.holdfast.lock.core.spi.Signals;
import dev.holdfast.lock.spi.LockUrl;
import dev.holdfast.lock.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs random batches of operations through {@code locks.lua}, and through a plain model. */
@Execution(ExecutionMode.CONCURRENT)
class LocksScriptTest {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final List<String> NAMES = List.of("a", "b");
  private static final List<Access> MODES =
      List.of(Access.EXCLUSIVE, Access.READ, new Access(HoldMode.PERMIT, 2));
  private static final Signals DEAF =
      new Signals() {
        @Override
        public void retry() {}

        @Override
        public void lost(String reason) {}
      };

  @AutoClose private static final RedisServer server = RedisServer.start();

  private record Bid(String name, String id, Access access, Claim claim) {}

  /** A request in flight, and the model's answer to it. */
  private record Check(String step, CompletableFuture<?> actual, Object expected) {}

  private final List<Bid> open = new ArrayList<>();
  private final List<Bid> holding = new ArrayList<>();
  private final List<Bid> queued = new ArrayList<>();
  private final Map<String, Long> numbers = new HashMap<>();
  @AutoClose private RedisStore store;
  private Random random;
  private int bids;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void agreesWithTheModel(int seed) throws Exception {
    open("seed" + seed + ":");

    random = new Random(seed);

    for (int round = 0; round < 400; round++) {
      while (open.size() < 6) {
        open.add(newBid(HOUR));
      }
      List<Check> batch = new ArrayList<>();
      for (Bid bid : List.copyOf(open)) {
        if (random.nextBoolean()) {
          batch.add(step(bid));
        }
      }
      NAMES.forEach(name -> batch.add(listHolders(name)));
      verify(batch, round);
      if (round % 10 == 0) {
        letAGrantRunOut(round);
      }
    }
    verify(List.copyOf(open).stream().map(this::release).toList(), -1);
    assertThat(server.list("KEYS", "seed" + seed + ":*"))
        .singleElement()
        .asString()
        .endsWith("counter");
  }

  @Test
  void withNoNamespaceTheLastLiveReaderFreesTheKeyWhoeverIsQueued() throws Exception {
    open("");
    Claim live = claim("shared", Access.READ, HOUR);
    List<Claim> inOrder =
        List.of(
            live,
            claim("shared", Access.READ, Duration.ofSeconds(1)),
            claim("shared", Access.EXCLUSIVE, HOUR));
    inOrder.forEach(claim -> claim.attempt(true).join());
    Thread.sleep(1_100);

    assertThat(live.release().join()).isEqualTo(Release.DONE);
    assertThat(server.call("EXISTS", "shared")).isEqualTo(0L);
  }

  private void open(String namespace) {
    LockUrl url = LockUrl.parse(server.url() + "?lease=1h&timeout=30s&namespace=" + namespace);
    Transport transport = Transport.shared();
    store =
        new RedisStore(
            "model",
            transport.server(url, server.address(), false, transport::close),
            new Tuning(url.settings(), 0, false, facts -> {}));
  }

  private Claim claim(String name, Access access, Duration timeToLive) {
    return store.claim(new ClaimSpec(name, "model.", ++bids, access, true, timeToLive, null), DEAF);
  }

  private static void verify(List<Check> batch, int round) {
    for (Check check : batch) {
      assertThat(check.actual.join())
          .as("round %d: %s", round, check.step)
          .isEqualTo(check.expected);
    }
  }

  private Bid newBid(Duration timeToLive) {
    String name = NAMES.get(random.nextInt(NAMES.size()));
    Access access = MODES.get(random.nextInt(MODES.size()));
    Claim claim = claim(name, access, timeToLive);
    return new Bid(name, "model." + bids, access, claim);
  }

  private Check step(Bid bid) {
    return switch (random.nextInt(7)) {
      case 0, 1, 2 -> attempt(bid, true);
      case 3 -> attempt(bid, false);
      case 4 ->
          new Check(
              "renew " + bid, bid.claim.renew(HOUR), holding.contains(bid) ? HOUR : Duration.ZERO);
      default -> release(bid);
    };
  }

  private Check attempt(Bid bid, boolean waits) {
    List<Access> ahead =
        Stream.concat(holding.stream(), queued.stream().takeWhile(other -> !other.equals(bid)))
            .filter(other -> other.name.equals(bid.name))
            .map(Bid::access)
            .toList();
    if (!holding.contains(bid) && bid.access.isAdmittedBehind(ahead)) {
      queued.remove(bid);
      holding.add(bid);
    } else if (waits && !holding.contains(bid) && !queued.contains(bid)) {
      queued.add(bid);
    }
    return new Check(
        "attempt " + bid,
        bid.claim.attempt(waits).thenApply(answer -> answer instanceof Answer.Granted),
        holding.contains(bid));
  }

  private Check release(Bid bid) {
    if (holding.contains(bid) && bid.access.equals(Access.EXCLUSIVE)) {
      long number = bid.claim.number().join();
      assertThat(number).isGreaterThan(numbers.getOrDefault(bid.name, 0L));
      numbers.put(bid.name, number);
    }
    open.remove(bid);
    queued.remove(bid);
    return new Check(
        "release " + bid, bid.claim.release(), holding.remove(bid) ? Release.DONE : Release.ABSENT);
  }

  private Check listHolders(String name) {
    return new Check(
        "holders of " + name,
        store.holders(name).thenApply(all -> all.stream().map(Holder::grant).sorted().toList()),
        holding.stream().filter(bid -> bid.name.equals(name)).map(Bid::id).sorted().toList());
  }

  /** The grant is never released, so only its own expiry can make room for the next. */
  private void letAGrantRunOut(int round) throws InterruptedException {
    Bid fleeting = newBid(Duration.ofMillis(1));
    verify(List.of(attempt(fleeting, false)), round);
    Thread.sleep(4);
    holding.remove(fleeting);
  }
}
