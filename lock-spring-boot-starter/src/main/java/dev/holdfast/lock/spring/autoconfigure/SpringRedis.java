package dev.holdfast.lock.spring.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.lock.LockConfigurationException;
import dev.holdfast.lock.spi.LockUrl;
import java.net.URLEncoder;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.util.StringUtils;

/**
 * The properties of Spring Data Redis that say where the server is, read as Spring Boot reads them.
 */
record SpringRedis(
    @Nullable String url,
    @Nullable String host,
    @Nullable Integer port,
    @Nullable String username,
    @Nullable String password,
    @Nullable Integer database,
    @Nullable Ssl ssl,
    @Nullable Sentinel sentinel,
    @Nullable Nodes cluster,
    @Nullable Nodes masterreplica) {

  record Ssl(@Nullable Boolean enabled, @Nullable String bundle) {}

  record Sentinel(
      @Nullable String master,
      @Nullable List<String> nodes,
      @Nullable String username,
      @Nullable String password) {}

  record Nodes(@Nullable List<String> nodes) {}

  record OldProperties(
      @Nullable String url,
      @Nullable String host,
      @Nullable String port,
      @Nullable String password,
      @Nullable String database,
      @Nullable Nodes sentinel,
      @Nullable Nodes cluster) {}

  private static final String WAYS_OUT = " Set lock.url, or define a RedissonClient bean.";

  /** Returns the lock URL of that server, or empty if no property speaks of one. */
  static Optional<String> url(Binder binder) {
    Optional<SpringRedis> redis =
        Optional.ofNullable(binder.bind("spring.data.redis", SpringRedis.class).orElse(null));
    if (redis.filter(SpringRedis::hasAddress).isEmpty()
        && binder.bind("spring.redis", OldProperties.class).isBound()) {
      throw new LockConfigurationException(
          "Redis is set under spring.redis.*, which Spring Boot stopped reading in 3.0. Rename those properties to spring.data.redis.*, or set lock.url.");
    }
    return redis.map(SpringRedis::lockUrl);
  }

  private boolean hasAddress() {
    return Stream.of(url, host, port, sentinel, cluster, masterreplica).anyMatch(Objects::nonNull);
  }

  private String lockUrl() {
    if (masterreplica != null) {
      throw new LockConfigurationException(
          "spring.data.redis.masterreplica does not say which node is the master." + WAYS_OUT);
    }
    LockUrl given = StringUtils.hasText(url) ? parse(url) : null;
    String scheme =
        usesTls() || (given != null && given.scheme().equals("rediss")) ? "rediss" : "redis";
    String login =
        given == null
            ? login(username, password)
            : login(given.user().orElse(null), given.password().orElse(null));
    String path = "/" + (given == null ? Objects.toString(database, "") : given.path());
    List<String> clusterNodes = cluster == null ? null : cluster.nodes;
    boolean clustered = clusterNodes != null && !clusterNodes.isEmpty();
    if (sentinel != null) {
      if (clustered) {
        throw new LockConfigurationException(
            "spring.data.redis names both a sentinel and a cluster. Remove one, or set lock.url.");
      }
      return scheme + "-sentinel://" + login + sentinelLocation(sentinel, path);
    }
    if (clustered) {
      return scheme + "-cluster://" + login + String.join(",", requireNonNull(clusterNodes));
    }
    return scheme
        + "://"
        + login
        + (given == null ? address() : given.addresses(6379).get(0))
        + path;
  }

  private static LockUrl parse(String url) {
    if (!url.strip().matches("(?is)rediss?://.*")) {
      throw new LockConfigurationException(
          "spring.data.redis.url must start with redis:// or rediss://.");
    }
    return LockUrl.parse(url);
  }

  private boolean usesTls() {
    if (ssl == null || Boolean.FALSE.equals(ssl.enabled)) {
      return false;
    }
    if (StringUtils.hasText(ssl.bundle)) {
      throw new LockConfigurationException(
          "spring.data.redis.ssl.bundle is set, but a lock URL cannot carry a bundle's certificates. Define a RedissonClient bean with them, or put them in the JVM's trust store and set lock.url to a rediss:// URL.");
    }
    return Boolean.TRUE.equals(ssl.enabled);
  }

  private String address() {
    String name = host == null ? "localhost" : host.strip();
    boolean bareIpv6 = name.indexOf(':') != name.lastIndexOf(':') && !name.startsWith("[");
    return (bareIpv6 ? "[" + name + "]" : name) + ":" + (port == null ? 6379 : port);
  }

  private static String sentinelLocation(Sentinel sentinel, String path) {
    if (!StringUtils.hasText(sentinel.master)
        || sentinel.nodes == null
        || sentinel.nodes.isEmpty()) {
      throw new LockConfigurationException(
          "spring.data.redis.sentinel needs both 'master' and 'nodes'.");
    }
    return String.join(",", sentinel.nodes)
        + path
        + "?master="
        + escape(sentinel.master)
        + option("sentinelUser", sentinel.username)
        + option("sentinelPassword", sentinel.password);
  }

  private static String login(@Nullable String user, @Nullable String password) {
    return StringUtils.hasLength(user) || StringUtils.hasLength(password)
        ? escape(user) + ":" + escape(password) + "@"
        : "";
  }

  private static String option(String name, @Nullable String value) {
    return StringUtils.hasLength(value) ? "&" + name + "=" + escape(value) : "";
  }

  private static String escape(@Nullable String text) {
    return text == null ? "" : URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** A record would print its passwords. */
  @Override
  public String toString() {
    return "spring.data.redis";
  }
}
