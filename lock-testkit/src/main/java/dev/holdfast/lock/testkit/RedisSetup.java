package dev.holdfast.lock.testkit;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How the servers of a {@link RedisDeployment} are set up. Start from {@link #PLAIN}.
 *
 * @param certificate if present, clients, replicas, Sentinels and the Cluster bus all use TLS
 * @param password the default user's, on data servers and Sentinels alike
 * @param proxied whether each server announces a {@link FaultProxy} as its address
 * @param failureTimeout how long a master must be silent before it is replaced
 * @param config more lines for each data server's configuration file
 */
public record RedisSetup(
    @Nullable LoopbackCertificate certificate,
    @Nullable String password,
    boolean proxied,
    Duration failureTimeout,
    List<String> config) {
  /** No TLS, password or proxies, and too patient for a busy machine to cause a failover. */
  public static final RedisSetup PLAIN =
      new RedisSetup(null, null, false, Duration.ofSeconds(30), List.of());

  /** Returns this set-up with TLS. */
  public RedisSetup withTls(LoopbackCertificate certificate) {
    return new RedisSetup(certificate, password, proxied, failureTimeout, config);
  }

  /** Returns this set-up with a password, which has no quote or backslash. */
  public RedisSetup withPassword(String password) {
    return new RedisSetup(certificate, password, proxied, failureTimeout, config);
  }

  /**
   * Returns this set-up with a proxy before each server. Clients, replicas and Sentinels all go
   * through it; the Cluster bus does not.
   */
  public RedisSetup withProxies() {
    return new RedisSetup(certificate, password, true, failureTimeout, config);
  }

  /** Returns this set-up with another failure timeout. A second or two suits a failover test. */
  public RedisSetup withFailureTimeout(Duration failureTimeout) {
    return new RedisSetup(certificate, password, proxied, failureTimeout, config);
  }

  /** Returns this set-up with more configuration lines. */
  public RedisSetup withConfig(String... lines) {
    List<String> all = Stream.concat(config.stream(), Stream.of(lines)).toList();
    return new RedisSetup(certificate, password, proxied, failureTimeout, all);
  }
}
