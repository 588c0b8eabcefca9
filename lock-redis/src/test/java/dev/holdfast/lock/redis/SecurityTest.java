package dev.holdfast.lock.redis;

import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.holdfast.lock.Lease;
import dev.holdfast.lock.Lock;
import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.LockFactory;
import dev.holdfast.lock.LockUnavailableException;
import dev.holdfast.lock.testkit.FreePorts;
import dev.holdfast.lock.testkit.LoopbackCertificate;
import dev.holdfast.lock.testkit.RedisCluster;
import dev.holdfast.lock.testkit.RedisDeployment;
import dev.holdfast.lock.testkit.RedisNode;
import dev.holdfast.lock.testkit.RedisSetup;
import dev.holdfast.lock.testkit.RedisStandalone;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

class SecurityTest extends Fixture {
  private static final String PASSWORD = "s3cr3t p@ss/w:rd?&#%+";
  private static final LoopbackCertificate TRUSTED =
      LoopbackCertificate.generate().trustInThisJvm();
  private static final LoopbackCertificate UNTRUSTED = LoopbackCertificate.generate();
  private static final Map<Layout, RedisDeployment> SECURED = new ConcurrentHashMap<>();

  private final Logs logs = new Logs();
  private final String user = namespace.replace(":", "");

  private static RedisDeployment secured(Layout layout) {
    return SECURED.computeIfAbsent(
        layout, key -> layout.start(RedisSetup.PLAIN.withTls(TRUSTED).withPassword(PASSWORD)));
  }

  @AfterEach
  void noPasswordWasLogged() {
    assertThat(logs.lines()).noneMatch(line -> line.contains("s3cr3t"));
  }

  /** Reads rows of the manual's table, so that the rules under test are the documented ones. */
  private List<String> documentedRules(String... rows) throws IOException {
    List<String> manual = Files.readAllLines(Path.of("../docs/redis.md"));
    List<String> rules = new ArrayList<>();
    for (String row : rows) {
      String line =
          manual.stream().filter(text -> text.startsWith("| " + row)).findFirst().orElseThrow();
      String cell = line.substring(line.indexOf("| `") + 3, line.lastIndexOf('`'));
      rules.addAll(List.of(cell.replace("\\|", "|").replace("~lock:", "~" + namespace).split(" ")));
    }
    return rules;
  }

  private List<String> leastRules(Layout layout) throws IOException {
    return switch (layout) {
      case STANDALONE -> documentedRules("every user");
      case SENTINEL -> documentedRules("every user", "on Sentinel");
      case CLUSTER -> documentedRules("every user", "on Cluster");
    };
  }

  private String urlOfUser(RedisDeployment redis, List<String> rules) {
    redis.nodes().forEach(node -> setUser(node, rules));
    return redis.url(user, PASSWORD + "user");
  }

  private void setUser(RedisNode node, List<String> rules) {
    Stream<String> head = Stream.of("ACL", "SETUSER", user, "reset", "on", ">" + PASSWORD + "user");
    node.call(Stream.concat(head, rules.stream()).toArray(String[]::new));
  }

  private void assertRefused(String url, String... words) {
    Throwable refusal = catchThrowable(() -> open(url));
    assertThat(refusal).isInstanceOf(LockConfigurationException.class);
    assertThat(refusal).hasMessageContainingAll(words);
    StringWriter trace = new StringWriter();
    refusal.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).doesNotContain("s3cr3t");
  }

  @ParameterizedTest
  @EnumSource
  void worksOverTlsWithAPassword(Layout layout) throws Exception {
    LockFactory locks = open(secured(layout));
    useEverything(locks, open(secured(layout)));
    assertThat(locks.toString()).doesNotContain("s3cr3t");
  }

  @ParameterizedTest
  @EnumSource
  void worksWithTheDocumentedLeastAcl(Layout layout) throws Exception {
    RedisDeployment redis = secured(layout);
    String url = urlOfUser(redis, leastRules(layout));
    LockFactory a = open(url, "lease=" + SHORT_LEASE);
    Lease renewed = hold(a.get("renewed"));
    useEverything(a, open(url));
    Thread.sleep(SHORT_LEASE.toMillis());
    renewed.close();

    // Redisson tries PUBSUB NUMPAT and a script on the key test1, and does without either.
    for (RedisNode node : redis.nodes()) {
      assertThat((List<?>) node.call("ACL", "LOG", "1000"))
          .map(Object::toString)
          .filteredOn(entry -> entry.contains(user))
          .allMatch(entry -> entry.contains("test1") || entry.contains("numpat"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void eachRuleOfTheLeastAclIsAskedForWhenItIsMissing(Layout layout) throws Exception {
    List<String> least = leastRules(layout);
    List<String> common = layout == Layout.STANDALONE ? List.of() : leastRules(Layout.STANDALONE);
    for (String rule : least) {
      if (!common.contains(rule) || !rule.startsWith("+")) {
        List<String> fewer = least.stream().filter(other -> !other.equals(rule)).toList();
        assertRefused(urlOfUser(layout.shared(), fewer), "Grant", rule.replace("+", ""));
      }
    }
  }

  @Test
  void commandThatIsDeniedLaterIsAConfigurationErrorAndStrandsNoGrant() throws Exception {
    RedisDeployment redis = secured(Layout.STANDALONE);
    Lock lock = open(urlOfUser(redis, leastRules(Layout.STANDALONE)), "lease=1h").get("n");
    redis.masterOf("").call("ACL", "SETUSER", user, "-pexpire");

    assertThatThrownBy(() -> lock.tryAcquire(PATIENCE))
        .isInstanceOf(LockConfigurationException.class)
        .hasMessageContaining("Grant");
    redis.masterOf("").call("ACL", "SETUSER", user, "+pexpire");
    assertThat(hold(lock).isValid()).isTrue();
  }

  @Test
  void emptyNamespaceWorksWithItsDocumentedRule() throws Exception {
    RedisDeployment redis = closing(RedisStandalone.start(RedisSetup.PLAIN));
    List<String> rules = new ArrayList<>(leastRules(Layout.STANDALONE));
    rules.add("~*");
    assertRefused(urlOfUser(redis, rules) + "?namespace=", "&redisson_rwlock:*");

    rules.addAll(documentedRules("with an empty namespace"));
    String url = urlOfUser(redis, rules) + "?namespace=";
    useEverything(open(url), open(url));
    assertThat((List<?>) redis.masterOf("").call("ACL", "LOG")).isEmpty();
  }

  @Test
  void anotherDatabaseWorksWithItsDocumentedRule() throws Exception {
    RedisDeployment redis = secured(Layout.STANDALONE);
    assertRefused(urlOfUser(redis, leastRules(Layout.STANDALONE)) + "/3", "Grant", "select");

    String url = urlOfUser(redis, documentedRules("every user", "with a database"));
    hold(open(url + "/3").get("n"));
    assertThat(open(url + "/3").get("n").isLocked()).isTrue();
    assertThat(open(url).get("n").isLocked()).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void wrongOrMissingPasswordIsAConfigurationError(Layout layout) {
    RedisDeployment redis = secured(layout);
    assertRefused(redis.url("", "s3cr3t-wrong"), "password");
    assertRefused(redis.url("nobody", PASSWORD), "password");
    assertRefused(redis.url().replaceFirst("//.*@", "//"), "password");
  }

  @ParameterizedTest
  @EnumSource
  void passwordForAServerThatHasNoneIsAConfigurationError(Layout layout) {
    assertRefused(layout.shared().url("", PASSWORD), "password");
  }

  @Test
  void sentinelsTakeTheUrlsCredentialsOrTheirOwn() throws Exception {
    RedisDeployment redis = secured(Layout.SENTINEL);
    String plain = redis.url().replaceFirst("&sentinelPassword=.*", "");
    nextToken(open(plain).get("n"));
    assertRefused(plain + "&sentinelPassword=s3cr3t-wrong", "sentinelPassword");

    List<String> rules = documentedRules("the Sentinels' own user");
    redis.seeds().forEach(sentinel -> setUser(sentinel, rules));
    String userUrl = urlOfUser(redis, leastRules(Layout.SENTINEL));
    nextToken(open(userUrl.replaceFirst("&sentinelPassword=.*", "")).get("n"));
    nextToken(open(redis.url() + "user&sentinelUser=" + user).get("n"));
  }

  @Test
  void sentinelsMayHaveAPasswordWhereTheMasterHasNone() throws Exception {
    RedisDeployment redis = closing(Layout.SENTINEL.start(RedisSetup.PLAIN));
    redis.seeds().forEach(sentinel -> sentinel.call("ACL", "SETUSER", "default", ">s3cr3t"));

    assertRefused(redis.url(), "sentinelPassword");
    assertThat(hold(open(redis, "sentinelPassword=s3cr3t").get("n")).isValid()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void certificateForAnotherNameIsRefused(Layout layout) {
    assertRefused(secured(layout).url().replace(FreePorts.HOST, "localhost"), "certificate");
  }

  @Test
  void unknownCertificateIsRefusedUnlessTheOwnClientTrustsIt() throws Exception {
    RedisDeployment redis =
        closing(RedisStandalone.start(RedisSetup.PLAIN.withTls(UNTRUSTED).withPassword(PASSWORD)));
    assertRefused(redis.url(), "certificate", "trust store");

    Config config =
        Layout.clientConfig(redis)
            .setPassword(PASSWORD)
            .setSslTruststore(UNTRUSTED.trustStore().toUri().toURL())
            .setSslTruststorePassword(LoopbackCertificate.PASSWORD);
    RedissonClient client = redisson(config);
    useEverything(
        closing(RedisLocks.over(client, "timeout=10s")),
        closing(RedisLocks.over(client, "timeout=10s")));
  }

  @Test
  void schemeThatDisagreesWithTheServerAboutTlsIsPointedOut() {
    String plainToTls = secured(Layout.STANDALONE).url().replace("rediss:", "redis:");
    String tlsToPlain = Layout.STANDALONE.shared().url().replace("redis:", "rediss:");
    for (String url : List.of(plainToTls, tlsToPlain)) {
      assertThatThrownBy(() -> open(url, "timeout=1s"))
          .isInstanceOf(LockUnavailableException.class)
          .hasMessageContaining("TLS");
    }
  }

  @Test
  void followsAMigrationOverTlsWithTheLeastAcl() throws Exception {
    RedisCluster redis =
        closing(RedisCluster.start(0, RedisSetup.PLAIN.withTls(TRUSTED).withPassword(PASSWORD)));
    LockFactory locks = open(urlOfUser(redis, leastRules(Layout.CLUSTER)), "replicas=0");
    Lease held = hold(locks.get("{s}"));
    RedisCluster.Migration migration = redis.beginMigration("{s}");
    migration.moveAll();
    assertThat(locks.holders()).hasSize(1);
    held.close();

    migration.finish();
    assertThat(locks.get("{s}").tryAcquire(ZERO).map(this::closing)).isPresent();
  }
}
